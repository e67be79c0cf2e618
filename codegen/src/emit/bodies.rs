//! The body of each annotated function.

#![deny(clippy::wildcard_enum_match_arm, reason = "a new action must be generated")]

use catalogen_spec::identifiers::Names;
use catalogen_spec::model::{Action, Item, Kind, Role};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::calls::{self, Call, Client, Operand};
use super::{Emitter, key, names, types};

#[derive(Default)]
pub(super) struct Body {
    /// The parameters that do not come from the client.
    pub injected: Vec<TokenStream>,
    pub is_async: bool,
    pub output: TokenStream,
    pub statements: TokenStream,
}

fn sources() -> TokenStream {
    quote!(#[mcp(state)] sources: &Sources)
}

fn context() -> TokenStream {
    quote!(context: &Context)
}

impl Emitter<'_> {
    pub(super) fn body(&mut self, item: &Item, variables: &[Ident]) -> Body {
        let text = quote!(Result<String, ToolError>);
        match &item.action {
            Action::Search { .. } | Action::Get { .. } | Action::Rest(_) | Action::Sql { .. } => {
                let value = |variable| Operand {
                    reference: quote!(&#variable),
                    borrowed: quote!(#variable),
                };
                let operands = Vec::from_iter(variables.iter().map(value));
                let call = self.call(item, &operands, Client::Model);
                self.calling_source(item, call.expect("each of these calls a source"))
            }
            Action::Article { source } => {
                let library = self.receiver(source);
                let statements = quote!(Ok(#library.markdown(#(#variables)*, context)?));
                Body {
                    injected: vec![sources(), context()],
                    is_async: false,
                    output: text,
                    statements,
                }
            }
            Action::Steps(steps) => {
                let (output, statements) = self.steps(item, steps, variables);
                let output = quote!(Result<#output, ToolError>);
                Body { injected: vec![sources(), context()], is_async: true, output, statements }
            }
            Action::Rust => self.calling_custom(item, variables),
            Action::Text(text) => Body {
                output: quote!(&'static str),
                statements: names::string(text).into_token_stream(),
                ..Body::default()
            },
            Action::File { path, bytes, is_text } => {
                let extension = path.extension().and_then(|extension| extension.to_str());
                let is_safe = |extension: &&str| {
                    *extension != "rs" && extension.chars().all(|c| c.is_ascii_alphanumeric())
                };
                let path = self.embed(
                    &item.name,
                    extension.filter(is_safe).unwrap_or("txt"),
                    bytes.clone(),
                );
                let (output, statements) = if *is_text {
                    (quote!(&'static str), quote!(include_str!(#path)))
                } else {
                    (quote!(&'static [u8]), quote!(include_bytes!(#path)))
                };
                Body { output, statements, ..Body::default() }
            }
            Action::Template(source) => {
                let path = self.embed(&item.name, "jinja", source.clone().into());
                let names = item.params.iter().map(|param| &param.name);
                let template = quote!(template::Template::new(include_str!(#path), &[#(#names),*]));
                let template = calls::lazy("TEMPLATE", &quote!(template::Template), &template);
                let statements = quote!(#template Ok(TEMPLATE.render(&[#(&#variables),*])?));
                Body { output: text, statements, ..Body::default() }
            }
        }
    }

    /// A result stays JSON text, under its type, unless the item gives something else.
    fn calling_source(&self, item: &Item, call: Call) -> Body {
        let Call { receiver, description, method, is_async } = call;
        let called = quote!(#receiver.#method?);
        let is_tool = matches!(item.role, Role::Tool(_));
        let (output, result) = match &item.returns {
            None if calls::is_download(item) && is_tool => {
                (quote!(Content), quote!(Ok(#called.into())))
            }
            None if calls::is_download(item) => (quote!(Contents), quote!(Ok(#called.into()))),
            None => (quote!(()), quote!(#called; Ok(()))),
            Some(returns) if !is_tool && matches!(returns.ty.kind, Kind::String) => {
                (quote!(String), quote!(Ok(#called.decode()?)))
            }
            Some(returns) => {
                let ty = types::returned(returns);
                (quote!(Encoded<#ty>), quote!(Ok(#called)))
            }
        };
        Body {
            injected: vec![sources(), context()],
            is_async,
            output: quote!(Result<#output, ToolError>),
            statements: quote!(#description #result),
        }
    }

    fn calling_custom(&self, item: &Item, variables: &[Ident]) -> Body {
        let method = &self.methods[&key(item)];
        let statements = match self.argument_types.get(&key(item)) {
            Some(ty) => {
                let fields = names::of_parameters(item, Names::default());
                let fields = fields
                    .iter()
                    .zip(variables)
                    .map(|(field, variable)| names::field_value(field, &quote!(#variable)));
                quote!(let arguments = #ty { #(#fields),* }; custom.#method(sources, context, arguments).await)
            }
            None => quote!(custom.#method(sources, context).await),
        };
        Body {
            injected: vec![quote!(#[mcp(state)] custom: &Handlers), sources(), context()],
            is_async: true,
            output: super::custom::output(item),
            statements,
        }
    }
}
