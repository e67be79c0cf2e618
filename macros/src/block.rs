//! `#[mcp_impl]`. An attribute on a method cannot see the type of `Self`, so the block registers them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ImplItem, ImplItemFn, ItemImpl, Meta, Type, parse_quote};

use crate::errors::Errors;
use crate::function::{Function, Role};
use crate::{check, expand, free};

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    if !options.is_empty() {
        errors.add(options, "`#[mcp_impl]` takes no options; put them on the methods");
    }
    let Some(mut block) = errors.syntax(syn::parse2::<ItemImpl>(tokens.clone())) else {
        let errors = errors.or(TokenStream::new);
        return quote!(#tokens #errors);
    };
    let methods = block
        .items
        .iter_mut()
        .filter_map(|item| if let ImplItem::Fn(method) = item { Some(method) } else { None });
    let functions: Vec<_> =
        methods.filter_map(|method| take(method, &block.self_ty, &mut errors)).collect();
    if functions.is_empty() {
        errors.add(&block.self_ty, "nothing here is served; put `#[mcp_tool]`, `#[mcp_resource]` or `#[mcp_prompt]` on a method");
    }
    let registrations = errors.or(|| registrations(&block, &functions));
    quote!(#block #registrations)
}

fn registrations(block: &ItemImpl, functions: &[(TokenStream, Function)]) -> TokenStream {
    let each = |emit: fn(&Function) -> TokenStream| {
        functions.iter().map(move |(conditions, function)| {
            let emitted = emit(function);
            quote!(#conditions #emitted)
        })
    };
    if block.generics.params.is_empty() {
        return each(expand::registration).collect();
    }
    // Only the value that is supplied settles the type's parameters.
    let runtime = crate::runtime();
    let self_type = &block.self_ty;
    let mut generics = block.generics.clone();
    let is_shared = parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static);
    generics.make_where_clause().predicates.push(is_shared);
    let (parameters, _, bounds) = generics.split_for_impl();
    let methods = each(expand::described);
    let reminders = each(expand::reminder);
    quote! {
        impl #parameters #runtime::expansion::Methods for #self_type #bounds {
            fn methods() -> ::std::vec::Vec<#runtime::expansion::Function> {
                ::std::vec::Vec::from([#(#methods),*])
            }
        }
        #(#reminders)*
    }
}

/// The method's `cfg` attributes and its model, if it is annotated.
fn take(
    method: &mut ImplItemFn,
    self_type: &Type,
    errors: &mut Errors,
) -> Option<(TokenStream, Function)> {
    let (index, role) = method
        .attrs
        .iter()
        .enumerate()
        .find_map(|(index, attribute)| Some((index, Role::of(attribute)?)))?;
    let attribute = method.attrs.remove(index);
    let options = if let Meta::List(list) = &attribute.meta {
        list.tokens.clone()
    } else {
        TokenStream::new()
    };
    let mut function = Function::take(role, options, &method.attrs, &mut method.sig, errors);
    function.self_type = Some(self_type.clone());
    check::only_role(&method.attrs, errors);
    check::function(&function, errors);

    let path = attribute.path();
    let marker = free::already_registered();
    method.attrs.retain(|other| Role::of(other).is_none());
    method.attrs.push(parse_quote!(#[#path(#marker)]));
    let conditions = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    Some((conditions.map(ToTokens::to_token_stream).collect(), function))
}
