//! One parameter of an annotated function.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Pat, PatType, Type};

use crate::docs::Docs;
use crate::errors::Errors;
use crate::options::Takes::{Expression, Flag, Literal, Text};
use crate::options::{Options, Table};
use crate::types;

const OPTIONS: &Table = &[
    ("min_length", Expression("1")),
    ("max_length", Expression("100")),
    ("pattern", Expression(r#""^[a-z]+$""#)),
    ("format", Expression(r#""email""#)),
    ("min", Expression("1")),
    ("max", Expression("10")),
    ("min_items", Expression("1")),
    ("max_items", Expression("10")),
    ("one_of", Expression(r#"["small", "large"]"#)),
    ("default", Expression("3")),
    ("examples", Expression("[1, 2]")),
    ("description", Expression(r#""…""#)),
    ("rename", Literal(r#""order-id""#)),
    ("strict", Flag),
    ("flatten", Flag),
    ("state", Flag),
    ("context", Flag),
    ("from", Literal(r#""caller.sub""#)),
    ("header", Text(r#""Region""#)),
    ("complete", Expression("my_function")),
];

#[derive(Clone, Copy, PartialEq)]
pub enum ParameterKind {
    Argument,
    Flattened,
    State,
    Context,
}

pub struct Parameter {
    pub kind: ParameterKind,
    /// As clients spell it; empty if the pattern has none.
    pub name: String,
    /// What to blame for the name.
    pub name_tokens: TokenStream,
    /// As the function's body spells it; empty if the pattern has none.
    pub variable: String,
    pub ty: Type,
    pub description: Option<TokenStream>,
    pub options: Options,
}

impl Parameter {
    /// Reads the parameter, and strips from it what rustc would reject.
    pub fn take(input: &mut PatType, errors: &mut Errors) -> Self {
        let mut options = Options::default();
        for attribute in &input.attrs {
            if attribute.path().is_ident("mcp") {
                let tokens =
                    errors.syntax(attribute.meta.require_list()).map(|list| list.tokens.clone());
                options.read(tokens.unwrap_or_default(), &[OPTIONS], errors);
            } else if attribute.path().is_ident("cfg") {
                errors.add(
                    attribute,
                    "a parameter cannot be conditional; put `cfg` on the whole function",
                );
            }
        }
        let description = Docs::read(&input.attrs).description(&options);
        input.attrs.retain(|attribute| {
            !attribute.path().is_ident("mcp") && !attribute.path().is_ident("doc")
        });

        let is_context = types::name(types::referent(&input.ty).unwrap_or(&input.ty))
            .is_some_and(|name| name == "Context");
        let kind = match () {
            () if options.is_on("state") => ParameterKind::State,
            () if options.is_on("flatten") => ParameterKind::Flattened,
            () if options.flag("context").unwrap_or(is_context) => ParameterKind::Context,
            () => ParameterKind::Argument,
        };
        let variable = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
            _ => String::new(),
        };
        let (name, name_tokens) = match (options.text("rename"), &*input.pat) {
            (Some(name), _) => (name.value(), name.to_token_stream()),
            // A leading underscore only says that the body does not use it.
            (None, Pat::Ident(pattern)) => (
                variable.strip_prefix('_').unwrap_or(&variable).to_owned(),
                pattern.ident.to_token_stream(),
            ),
            (None, pattern) => (String::new(), pattern.to_token_stream()),
        };
        Self { kind, name, name_tokens, variable, ty: (*input.ty).clone(), description, options }
    }

    /// Whether the client supplies it, by name.
    pub fn is_advertised(&self) -> bool {
        self.kind == ParameterKind::Argument && self.options.get("from").is_none()
    }
}
