//! The call of an action's source, for a tool, a resource or an internal function. `serve` makes
//! the same calls directly.

#![deny(clippy::wildcard_enum_match_arm, reason = "a new action must be generated")]

use catalogen_backends::{Caps, Envelope};
use catalogen_spec::model::{Action, Item, Returns, Source};
use proc_macro2::TokenStream;
use quote::quote;
use serde::Serialize;

use super::names::{self, count, ident};
use super::{Emitter, literal, types};

const FIELDS_OF_A_QUERY: usize = 6;
const FIELDS_OF_A_READING: usize = 3;

/// How the function around a call has each of its arguments.
pub(super) struct Operand {
    /// A reference to it.
    pub reference: TokenStream,
    /// As the type that [`types::borrowed`] gives.
    pub borrowed: TokenStream,
}

/// Who a call's result is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Client {
    Model,
    /// A step, or the user's Rust.
    Code,
}

pub(super) struct Call {
    /// The open source.
    pub receiver: TokenStream,
    /// The `static` that describes the action.
    pub description: TokenStream,
    /// The method with its arguments, which gives a `Result`.
    pub method: TokenStream,
    /// Whether the method is async. If not, it may block.
    pub is_async: bool,
}

impl Emitter<'_> {
    /// `None` for an action that calls no source for data.
    pub(super) fn call(&self, item: &Item, operands: &[Operand], client: Client) -> Option<Call> {
        let references = operands.iter().map(|value| &value.reference);
        let arguments = quote!(&[#(#references),*]);
        let returns = item.returns.as_ref();
        let internal = (client == Client::Code).then(TokenStream::new);
        let lookup = |source, view, method| Call {
            receiver: self.receiver(source),
            description: lazy("VIEW", &quote!(articles::View), &literal::print(view, "articles")),
            method,
            is_async: false,
        };
        Some(match &item.action {
            Action::Search { source, view } => {
                let query = parameters(item, operands, &quote!(Query), FIELDS_OF_A_QUERY);
                lookup(source, view, quote!(search(&#query, &VIEW, context)))
            }
            Action::Get { source, view } => {
                let reading = parameters(item, operands, &quote!(Reading), FIELDS_OF_A_READING);
                lookup(source, view, quote!(get(&#reading, &VIEW, context)))
            }
            Action::Rest(request) => {
                let method = ident(if request.is_download { "download" } else { "call" });
                let key = match client {
                    _ if !item.writes() => quote!(None),
                    Client::Model => quote!(Some(&context.call_id())),
                    Client::Code => quote!(Some(&context.new_write_key())),
                };
                let source = &self.catalog.sources[&request.source];
                let is_lenient = matches!(source, Source::Rest(settings) if settings.lenient);
                let internal =
                    internal.map(|rest| if is_lenient { quote!(.internal()) } else { rest });
                Call {
                    receiver: self.receiver(&request.source),
                    description: operation(
                        "REQUEST", returns, request, "rest", "Request", internal,
                    ),
                    method: quote!(#method(&REQUEST, #arguments, context, #key).await),
                    is_async: true,
                }
            }
            Action::Sql { source, query } => {
                let blocks = matches!(&self.catalog.sources[source], Source::Database(database) if database.dialect().is_embedded);
                Call {
                    receiver: self.receiver(source),
                    description: operation("QUERY", returns, query, "sql", "Query", internal),
                    method: if blocks {
                        quote!(run(&QUERY, #arguments, context))
                    } else {
                        quote!(run(&QUERY, #arguments, context).await)
                    },
                    is_async: !blocks,
                }
            }
            Action::Article { .. }
            | Action::Steps(_)
            | Action::Rust
            | Action::Text(_)
            | Action::File { .. }
            | Action::Template(_) => return None,
        })
    }

    /// The open source of this name.
    pub(super) fn receiver(&self, source: &str) -> TokenStream {
        let field = &self.source_fields[source];
        quote!(sources.#field)
    }
}

pub(super) fn is_download(item: &Item) -> bool {
    matches!(&item.action, Action::Rest(request) if request.is_download)
}

pub(super) fn lazy(name: &str, ty: &TokenStream, value: &TokenStream) -> TokenStream {
    let name = ident(name);
    quote!(static #name: LazyLock<#ty> = LazyLock::new(|| #value);)
}

/// A `static` for `action`, which is a `module::ty`, with the type of its result. `internal` is the
/// rest of the expression where that result is for code.
pub(super) fn operation(
    name: &str,
    returns: Option<&Returns>,
    action: &impl Serialize,
    module: &str,
    ty: &str,
    internal: Option<TokenStream>,
) -> TokenStream {
    let action = literal::print(action, module);
    let module = ident(module);
    let ty = ident(ty);
    let Some(returns) = returns else {
        return lazy(
            name,
            &quote!(Operation<#module::#ty, ()>),
            &quote!(Operation::without_result(#action)),
        );
    };
    let constructor = ident(match returns.envelope {
        Envelope::None => "new",
        Envelope::Capped => "capped",
        Envelope::Trimmed => "trimmed",
        Envelope::Paged => "paged",
    });
    let caps = if internal.is_some() { returns.internal_caps } else { returns.caps };
    let rows = count(caps.rows);
    let bytes = count(caps.bytes);
    let limit = (caps != Caps::default()).then(|| quote!(.limit(#rows, #bytes)));
    let result = types::returned(returns);
    lazy(
        name,
        &quote!(Operation<#module::#ty, #result>),
        &quote!(Operation::#constructor(#action) #limit #internal),
    )
}

/// The struct `ty`, of `size` fields, with the arguments of a `search` or a `get`.
fn parameters(item: &Item, operands: &[Operand], ty: &TokenStream, size: usize) -> TokenStream {
    let fields = item.params.iter().zip(operands).map(|(param, Operand { borrowed, .. })| {
        match param.name.as_str() {
            "query" => quote!(text: #borrowed),
            name if matches!(name, "id" | "limit") || param.may_be_absent() => {
                names::field_value(&ident(name), borrowed)
            }
            name => names::field_value(&ident(name), &quote!(Some(#borrowed))),
        }
    });
    let rest = (item.params.len() < size).then(|| quote!(..Default::default()));
    quote!(articles::#ty { #(#fields,)* #rest })
}
