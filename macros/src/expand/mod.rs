//! Emits the hidden registration that stands beside a function.

mod definition;
mod handler;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::function::Function;
use crate::{runtime, types};

pub fn registration(function: &Function) -> TokenStream {
    let runtime = runtime();
    let described = described(function);
    quote!(#runtime::expansion::inventory::submit! { #described })
}

/// For a method of a generic type: a start-up error, unless a value of that type is supplied.
pub fn reminder(function: &Function) -> TokenStream {
    let runtime = runtime();
    let path = path(function);
    quote! {
        #runtime::expansion::inventory::submit! {
            #runtime::expansion::Function { path: #path, define: #runtime::expansion::undefined }
        }
    }
}

/// An expression for the runtime's `Function`.
pub fn described(function: &Function) -> TokenStream {
    let emitter = Emitter { function, runtime: runtime() };
    let runtime = &emitter.runtime;
    let definition = emitter.definition();
    let path = path(function);
    let states = local("states");
    quote! {
        #runtime::expansion::Function {
            path: #path,
            define: |#states| {
                use #runtime::expansion::returns::conversions::*;
                ::core::result::Result::Ok(::core::convert::From::from(#definition))
            },
        }
    }
}

fn path(function: &Function) -> TokenStream {
    let owner = function.self_type.as_ref().and_then(types::name).map(|name| format!("::{name}"));
    let path = format!("{}::{}", owner.unwrap_or_default(), function.signature.ident.unraw());
    quote!(::core::concat!(::core::module_path!(), #path))
}

struct Emitter<'a> {
    function: &'a Function,
    runtime: TokenStream,
}

impl Emitter<'_> {
    fn detached(&self, tokens: impl ToTokens) -> TokenStream {
        types::detached(tokens.into_token_stream(), self.function.self_type.as_ref())
    }
}

/// A variable that the user's names cannot collide with.
fn local(name: &str) -> syn::Ident {
    syn::Ident::new(name, Span::mixed_site())
}

/// A span that shows type errors at the user's tokens, and that lints still know to be ours.
fn blame(tokens: impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}
