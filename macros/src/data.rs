//! `#[mcp_type]`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

use crate::errors::Errors;
use crate::options::Options;
use crate::options::Takes::Flag;

pub fn expand(tokens: TokenStream, item: TokenStream) -> TokenStream {
    let (mut options, mut errors, runtime) =
        (Options::default(), Errors::default(), crate::runtime());
    options.read(tokens, &[&[("input", Flag), ("output", Flag)]], &mut errors);
    let (is_input, is_output) = (options.is_on("input"), options.is_on("output"));
    let serialize = (is_output || !is_input).then(|| quote!(#runtime::serde::Serialize,));
    let deserialize = (is_input || !is_output).then(|| quote!(#runtime::serde::Deserialize,));
    let [serde, schemars] = ["serde", "schemars"].map(|name| format!("{runtime}::{name}"));
    if let Some(attribute) = own_attribute(item.clone()) {
        errors.add(attribute, "`#[mcp]` goes on a parameter; give a field's rules as in `#[schemars(length(min = 3), range(max = 9))]`");
    }
    let errors = errors.or(TokenStream::new);
    quote! {
        #[derive(#serialize #deserialize #runtime::schemars::JsonSchema)]
        #[serde(crate = #serde)]
        #[schemars(crate = #schemars)]
        #item
        #errors
    }
}

/// The first `#[mcp(…)]` in `tokens`.
fn own_attribute(tokens: TokenStream) -> Option<TokenTree> {
    tokens.into_iter().find_map(|token| {
        let TokenTree::Group(group) = &token else { return None };
        let mut inner = group.stream().into_iter();
        match (group.delimiter(), inner.next(), inner.next()) {
            (Delimiter::Bracket, Some(TokenTree::Ident(name)), Some(TokenTree::Group(_)))
                if name == "mcp" =>
            {
                Some(token)
            }
            _ => own_attribute(group.stream()),
        }
    })
}
