//! An attribute on a free function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Signature, Visibility};

use crate::errors::Errors;
use crate::function::{Function, Role};
use crate::{check, expand};

/// The options with which `mcp_impl` leaves the attribute on a method that it has registered.
/// Removing the attribute would make the user's import of it look unused.
pub fn already_registered() -> TokenStream {
    quote!(@registered)
}

/// A function whose body stays unparsed, so that the editor works while it is half written.
struct Item {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    body: TokenStream,
}

impl Parse for Item {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = Attribute::parse_outer(input)?;
        Ok(Self {
            attributes,
            visibility: input.parse()?,
            signature: input.parse()?,
            body: input.parse()?,
        })
    }
}

pub fn expand(role: Role, options: TokenStream, tokens: TokenStream) -> TokenStream {
    if options.to_string() == already_registered().to_string() {
        return tokens;
    }
    let mut errors = Errors::default();
    let Item { attributes, visibility, mut signature, body } = match syn::parse2(tokens.clone()) {
        Ok(item) => item,
        Err(error) => {
            let advice = format!(
                "`#[{}]` goes on a function; an `impl` block takes `#[mcp_impl]`",
                role.attribute()
            );
            let error = syn::Error::new(error.span(), advice).into_compile_error();
            return quote!(#tokens #error);
        }
    };
    let function = Function::take(role, options, &attributes, &mut signature, &mut errors);
    check::only_role(&attributes, &mut errors);
    check::function(&function, &mut errors);
    let registration = errors.or(|| expand::registration(&function));
    let attributes = attributes.iter().filter(|attribute| Role::of(attribute).is_none());
    quote!(#(#attributes)* #visibility #signature #body #registration)
}
