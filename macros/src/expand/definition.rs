//! The builder calls that describe a function.

use catalogen_rules::{Constraint, Number};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Expr;

use super::{Emitter, blame, local};
use crate::function::Role;
use crate::options::{self, Options};
use crate::parameter::{Parameter, ParameterKind};

impl Emitter<'_> {
    pub(super) fn definition(&self) -> TokenStream {
        let function = self.function;
        let runtime = &self.runtime;
        let name = self.detached(function.name());
        let handler = self.handler();
        let uri = self.detached(&function.uri);
        let new = match function.role {
            Role::Tool => {
                let returns = self.tool_value();
                quote!((#returns.declare)(#runtime::Tool::new(#name, #handler)))
            }
            Role::Resource => quote!(#runtime::Resource::new(#name, #uri, #handler)),
            Role::Prompt => quote!(#runtime::Prompt::new(#name, #handler)),
        };
        let description = function.description.iter();
        let options = self.options(&function.options);
        let declared = function
            .parameters
            .iter()
            .filter(|p| matches!(p.kind, ParameterKind::Argument | ParameterKind::Flattened));
        let parameters = declared.map(|parameter| self.parameter(parameter));
        quote!(#new #(.description(#description))* #options #(.parameter(#parameters))*)
    }

    /// Most options are a builder method of the same name.
    fn options(&self, options: &Options) -> TokenStream {
        let runtime = &self.runtime;
        let call = |setting: &options::Setting| {
            let option = setting.name.to_string();
            let value = self.detached(&setting.value);
            let method = format_ident!("{}", option.strip_suffix('s').unwrap_or(&option));
            match (option.as_str(), options.flag(&option)) {
                ("name" | "description" | "nonblocking", _) | ("task", Some(false)) => quote!(),
                ("task", Some(true)) => quote!(.task(#runtime::Task::Optional)),
                ("task", None) => quote!(.task(#runtime::Task::Required)),
                ("icons" | "scopes" | "claims", _) => {
                    let add = |item: &Expr| match (options::text(item), self.detached(item)) {
                        (Some(_), text) => quote!(.#method(#text)),
                        (None, constant) => {
                            quote!(.each(#runtime::expansion::Texts::texts(#constant), #runtime::Definition::#method))
                        }
                    };
                    options.list(&option).into_iter().map(add).collect()
                }
                ("errors", _) => {
                    let choice = options.errors();
                    quote!(.errors(#choice))
                }
                ("list", _) => self.callback("list", setting.value.as_ref()),
                ("timeout" | "cache", _) if options.text(&option).is_none() => {
                    quote!(.#method(#runtime::expansion::Time::time(#value)?))
                }
                ("timeout" | "cache", _) => {
                    let time = options
                        .text(&option)
                        .and_then(|text| catalogen_rules::duration(&text.value()).ok());
                    let millis =
                        u64::try_from(time.unwrap_or_default().as_millis()).unwrap_or(u64::MAX);
                    quote!(.#method(::core::time::Duration::from_millis(#millis)))
                }
                (_, Some(is_on)) => quote!(.#method(#is_on)),
                (_, None) => quote!(.#method(#value)),
            }
        };
        options.all().iter().map(call).collect()
    }

    fn parameter(&self, parameter: &Parameter) -> TokenStream {
        let runtime = &self.runtime;
        let options = &parameter.options;
        let name = &parameter.name;
        let argument = self.argument(parameter);
        let description = parameter.description.iter();
        let mut built =
            quote!((#argument.parameter)(#name) #(.keyword("description", #description))*);
        let annotations = [
            ("one_of", "enum"),
            ("default", "default"),
            ("examples", "examples"),
            ("header", "x-mcp-header"),
        ];
        for (option, keyword) in Constraint::OPTIONS.into_iter().chain(annotations) {
            let value = options.value(option).map(|value| self.json(value)).into_iter();
            built.extend(quote!(#(.keyword(#keyword, #runtime::json!(#value)))*));
        }
        for flag in ["strict", "flatten"].into_iter().filter(|flag| options.is_on(flag)) {
            let method = format_ident!("{flag}");
            built.extend(quote!(.#method()));
        }
        if let Some(from) = options.text("from").map(syn::LitStr::value) {
            let claim = from.strip_prefix("caller.");
            built.extend(quote!(.claim(#claim)));
        }
        built.extend(self.callback("complete", options.value("complete")));
        built
    }

    /// A call of the builder's `method` with a handler for `function`.
    fn callback(&self, method: &str, function: Option<&Expr>) -> TokenStream {
        let Some(function) = function else { return TokenStream::new() };
        let runtime = &self.runtime;
        let method = format_ident!("{method}");
        let states = local("states");
        let detached = self.detached(function);
        quote_spanned!(blame(function)=> .#method(#runtime::expansion::Callback::into_handler(#detached, #states)?))
    }

    /// A whole number gets a type that holds it; left alone it would be an `i32`.
    fn json(&self, value: &Expr) -> TokenStream {
        match (value, options::number(value)) {
            (Expr::Array(array), _) => {
                let items = array.elems.iter().map(|item| self.json(item));
                quote!([#(#items),*])
            }
            (_, Some(Number::Whole(whole))) if i32::try_from(whole).is_err() => {
                let literal = Literal::i128_suffixed(whole);
                quote!(#literal)
            }
            _ => self.detached(value),
        }
    }
}
