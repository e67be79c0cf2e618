//! `internal.rs`: a function for each tool that a step or the user's Rust can call.
//!
//! Each is async whatever its source, so that moving it to another changes no caller.

use catalogen_backends::Envelope;
use catalogen_spec::identifiers::Names;
use catalogen_spec::model::{Field, Item, Kind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::calls::{self, Call, Client, Operand};
use super::names::{self, doc_comment};
use super::{Emitter, key, types};

impl Emitter<'_> {
    pub(super) fn internal_functions(&self) -> Vec<TokenStream> {
        let tools = self.catalog.items.iter().filter(|item| item.is_called());
        tools
            .filter_map(|tool| self.internal_function(tool, &self.functions[&*tool.name]))
            .collect()
    }

    fn internal_function(&self, tool: &Item, name: &Ident) -> Option<TokenStream> {
        let fields = names::of_parameters(tool, Names::default());
        let variables = names::of_parameters(tool, names::for_variables());
        let mut operands = Vec::new();
        let mut reads = Vec::new();
        for ((param, field), variable) in tool.params.iter().zip(&fields).zip(&variables) {
            if param.default.is_none() && param.from.is_none() {
                operands.push(operand(param, &quote!(arguments.#field)));
                continue;
            }
            let ty = types::of_parameter(param);
            let name = &param.name;
            reads.push(quote!(let #variable: #ty = checked.get(#name)?;));
            operands.push(operand(param, &quote!(#variable)));
        }
        let Call { receiver, description, method, is_async } =
            self.call(tool, &operands, Client::Code)?;

        let ty = self.argument_types.get(&key(tool));
        let guard = guard(tool);
        let admission = guard.as_ref().map(|_| {
            let binding = (!reads.is_empty()).then(|| quote!(let checked =));
            let given = if ty.is_some() { quote!(&arguments) } else { quote!(&()) };
            quote!(#binding GUARD.admit(context, #given)?; #(#reads)*)
        });
        let called = if is_async { quote!(#receiver.#method?) } else { quote!(receiver.#method?) };
        let (output, mut result) = finish(tool, called);
        if !is_async {
            result = quote!(let receiver = #receiver.clone(); context.unblock(move |context| { #result }).await);
        }

        let arguments = ty.map(|ty| quote!(arguments: #ty));
        let nesting = types::allow_nesting(tool);
        let comment = tool.description.as_deref().and_then(doc_comment);
        Some(quote! {
            #comment #nesting
            pub async fn #name(sources: &Sources, context: &Context, #arguments) -> Result<#output, ToolError> {
                #guard #description #admission #result
            }
        })
    }
}

/// The function's result type, and the statements that make that of the call `called`.
fn finish(tool: &Item, called: TokenStream) -> (TokenStream, TokenStream) {
    let note = tool.writes().then(|| quote!(context.note_write();));
    let (output, decoding) = match &tool.returns {
        None if calls::is_download(tool) => (quote!(rest::Download), quote!()),
        None => return (quote!(()), quote!(#called; #note Ok(()))),
        Some(returns) => match returns.envelope {
            Envelope::Capped | Envelope::Trimmed => {
                (types::owned(&returns.ty), quote!(.decode()?.whole()?))
            }
            Envelope::None | Envelope::Paged => (types::returned(returns), quote!(.decode()?)),
        },
    };
    (output, quote!(let result = #called; #note Ok(result #decoding)))
}

/// The argument that is owned at `place`.
fn operand(param: &Field, place: &TokenStream) -> Operand {
    let borrowed = match param.ty.kind {
        Kind::Integer => place.clone(),
        _ if param.may_be_absent() => quote!(#place.as_deref()),
        _ => quote!(&#place),
    };
    Operand { reference: quote!(&#place), borrowed }
}

/// `None` if the types of the arguments say all that there is to check.
fn guard(tool: &Item) -> Option<TokenStream> {
    let is_plain = |param: &Field| {
        param.ty.constraints.is_empty()
            && matches!(
                param.ty.kind,
                Kind::String
                    | Kind::Integer
                    | Kind::Boolean
                    | Kind::Decimal
                    | Kind::Date
                    | Kind::DateTime
            )
            && param.default.is_none()
            && param.from.is_none()
    };
    if tool.scopes.is_empty() && tool.params.iter().all(is_plain) {
        return None;
    }
    let name = &tool.name;
    let scopes = &tool.scopes;
    let parameters = tool.params.iter().map(parameter);
    let guard = quote!(catalogen::Guard::new(#name, &[#(#scopes),*], [#(#parameters),*]));
    Some(calls::lazy("GUARD", &quote!(catalogen::Guard), &guard))
}

fn parameter(param: &Field) -> TokenStream {
    let name = &param.name;
    let ty = types::of_parameter(param);
    let mut parameter = quote!(catalogen::Parameter::of::<#ty>(#name));
    for (keyword, value) in param.keywords() {
        let literal = names::json(&value);
        match keyword {
            "description" | "examples" => {}
            _ if value.is_array() => {
                parameter.extend(quote!(.keyword(#keyword, catalogen::json!(#literal))))
            }
            _ => parameter.extend(quote!(.keyword(#keyword, #literal))),
        }
    }
    parameter.extend(param.from.as_ref().map(|claim| quote!(.claim(#claim))));
    parameter
}
