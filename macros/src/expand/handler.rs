//! The closure that reads the arguments, calls the function and converts what it returns.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Ident, ReturnType, Type};

use super::{Emitter, blame, local};
use crate::function::Role;
use crate::parameter::{Parameter, ParameterKind};
use crate::types;

/// The pieces of a call.
#[derive(Default)]
struct Call {
    /// Each state's variable, and the expression that finds it at start-up.
    states: Vec<(Ident, TokenStream)>,
    reads: TokenStream,
    inputs: Vec<TokenStream>,
}

impl Emitter<'_> {
    pub(super) fn handler(&self) -> TokenStream {
        let function = self.function;
        let runtime = &self.runtime;
        let arguments = local("arguments");
        let context = local("context");
        let value = local("value");
        let Call { states, reads, inputs } = self.call();
        let (variables, lookups): (Vec<_>, Vec<_>) = states.into_iter().unzip();
        let name = &function.signature.ident;
        let path = function
            .self_type
            .as_ref()
            .map_or_else(|| quote!(#name), |owner| quote!(<#owner>::#name));
        let conversion = self.conversion(&value);
        let handler = match function.signature.asyncness {
            None => quote! {
                #runtime::Handler::blocking(move |#arguments, #context| {
                    #reads
                    let #value = #path(#(#inputs),*);
                    #conversion
                })
            },
            Some(_) => quote_spanned! {blame(name)=>
                #runtime::Handler::new(move |#arguments, #context| {
                    #(let #variables = ::std::sync::Arc::clone(&#variables);)*
                    async move {
                        let #arguments = &#arguments;
                        let #context = &#context;
                        #reads
                        let #value = #path(#(#inputs),*).await;
                        #conversion
                    }
                })
            },
        };
        let promise = function.options.is_on("nonblocking").then(|| quote!(.nonblocking()));
        quote!({ #(let #variables = #lookups;)* #handler #promise })
    }

    fn call(&self) -> Call {
        let function = self.function;
        let mut call = Call::default();
        let arguments = local("arguments");
        let context = local("context");
        if let (Some(receiver), Some(owner)) = (function.signature.receiver(), &function.self_type)
        {
            let this = local("this");
            call.inputs.push(match types::shared_receiver(receiver) {
                None => quote!(&*#this),
                Some(ty) if types::referent(ty).is_some() => quote!(&#this),
                Some(_) => quote!(::std::sync::Arc::clone(&#this)),
            });
            call.states.push((this, self.state(owner)));
        }
        for (index, parameter) in function.parameters.iter().enumerate() {
            let variable = local(&format!("input_{index}"));
            let ty = &parameter.ty;
            let shared = |value: TokenStream| match types::referent(ty) {
                Some(_) => quote!(&*#value),
                None => quote_spanned!(blame(ty)=> ::core::clone::Clone::clone(&*#value)),
            };
            let argument = self.argument(parameter);
            let name = &parameter.name;
            let read = match parameter.kind {
                ParameterKind::Context => {
                    call.inputs.push(shared(context.to_token_stream()));
                    continue;
                }
                ParameterKind::State => {
                    call.inputs.push(shared(variable.to_token_stream()));
                    call.states.push((variable, self.state(types::referent(ty).unwrap_or(ty))));
                    continue;
                }
                ParameterKind::Argument => quote!((#argument.get)(#arguments, #name)?),
                ParameterKind::Flattened => {
                    let others = function
                        .parameters
                        .iter()
                        .filter(|p| p.kind == ParameterKind::Argument)
                        .map(|p| &p.name);
                    quote!((#argument.rest)(#arguments, &[#(#others),*])?)
                }
            };
            call.reads.extend(quote!(let mut #variable = #read;));
            call.inputs.push(lend(ty, &variable));
        }
        call
    }

    fn state(&self, ty: &Type) -> TokenStream {
        let states = local("states");
        let detached = self.detached(types::peel(ty));
        quote_spanned!(blame(ty)=> #states.get::<#detached>()?)
    }

    /// How to declare and read `parameter`. Both use the same tokens, so rustc reports a bad type once.
    pub(super) fn argument(&self, parameter: &Parameter) -> TokenStream {
        let ty = &parameter.ty;
        let owned = match (types::referent(ty), types::optional(ty).and_then(types::referent)) {
            (Some(referent), _) => types::owner(referent).0,
            (_, Some(referent)) => {
                let (owner, _) = types::owner(referent);
                quote!(::core::option::Option<#owner>)
            }
            _ => ty.to_token_stream(),
        };
        let runtime = &self.runtime;
        let owned = self.detached(owned);
        quote_spanned!(blame(ty)=> #runtime::expansion::argument::<#owned>())
    }

    fn return_type(&self) -> TokenStream {
        match &self.function.signature.output {
            ReturnType::Type(_, ty) => self.detached(ty),
            ReturnType::Default => quote_spanned!(blame(&self.function.signature.ident)=> ()),
        }
    }

    /// As [`Self::argument`], for what a tool returns.
    pub(super) fn tool_value(&self) -> TokenStream {
        let ty = self.return_type();
        let returns = self.returns();
        quote_spanned!(blame(&ty)=> #returns::tool_value(#returns::Type::<#ty>(::core::marker::PhantomData).success()))
    }

    /// The path of the runtime's conversions, placed so that their errors point at the return type.
    fn returns(&self) -> TokenStream {
        let runtime = &self.runtime;
        let span = blame(self.return_type());
        let respan = |mut token: proc_macro2::TokenTree| {
            token.set_span(span);
            token
        };
        quote!(#runtime::expansion::returns).into_iter().map(respan).collect()
    }

    fn conversion(&self, value: &Ident) -> TokenStream {
        let returns = self.returns();
        let span = blame(self.return_type());
        let convert = local("convert");
        let mut value = value.clone();
        value.set_span(value.span().located_at(span));
        let finish = match self.function.role {
            Role::Tool => {
                let tool_value = self.tool_value();
                quote_spanned!(span=> (#tool_value.into_output)(#value))
            }
            Role::Resource => quote_spanned! {span=>
                #returns::Value(#value).found().map_or(::core::result::Result::Ok(::std::vec::Vec::new()), |#value| #returns::Value(#value).contents())
            },
            Role::Prompt => {
                quote_spanned!(span=> ::core::result::Result::Ok(#returns::PromptValue::into_messages(#value)))
            }
        };
        quote_spanned! {span=>
            let #value = #returns::Value(#value).split();
            let #convert = (&&&&#returns::rank(&#value)).conversion();
            let #value = #value.map_err(#convert)?;
            #finish
        }
    }
}

/// Passes the owned `variable` as the parameter's type `ty` wants it.
fn lend(ty: &Type, variable: &Ident) -> TokenStream {
    if types::referent(ty).is_some() {
        return if types::is_mutable_reference(ty) {
            quote!(&mut #variable)
        } else {
            quote!(&#variable)
        };
    }
    let Some((inner, referent)) =
        types::optional(ty).and_then(|inner| Some((inner, types::referent(inner)?)))
    else {
        return quote!(#variable);
    };
    match (types::owner(referent).1, types::is_mutable_reference(inner)) {
        (true, false) => quote!(#variable.as_deref()),
        (true, true) => quote!(#variable.as_deref_mut()),
        (false, false) => quote!(#variable.as_ref()),
        (false, true) => quote!(#variable.as_mut()),
    }
}
