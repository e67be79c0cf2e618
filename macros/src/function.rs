//! An annotated function, as parsed.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, FnArg, LitStr, Signature, Token, Type};

use crate::docs;
use crate::errors::Errors;
use crate::options::Takes::{Expression, Flag, FlagOrText, Text, Texts};
use crate::options::{Options, Table};
use crate::parameter::Parameter;

const COMMON: &Table = &[
    ("name", Text(r#""find_order""#)),
    ("title", Text(r#""Find an order""#)),
    ("description", Expression(r#""…""#)),
    ("icons", Texts(r#"["https://example.com/icon.png"]"#)),
    ("timeout", Text(r#""30s""#)),
    ("source", Text(r#""billing""#)),
    ("source_limit", Expression("16")),
    ("scopes", Texts(r#"["orders:read"]"#)),
    ("claims", Texts(r#"["sub"]"#)),
];
const TOOL: &Table = &[
    ("read_only", Flag),
    ("destructive", Flag),
    ("idempotent", Flag),
    ("open_world", Flag),
    ("confirm", Text(r#""Delete {{ id }}?""#)),
    ("task", FlagOrText),
    ("app", Text(r#""ui://chart""#)),
    ("input_schema", Expression("json!({ … })")),
];
const RESOURCE: &Table =
    &[("mime_type", Text(r#""text/markdown""#)), ("cache", Text(r#""5m""#)), ("private", Flag)];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Tool,
    Resource,
    Prompt,
}

impl Role {
    pub fn of(attribute: &Attribute) -> Option<Self> {
        let name = attribute.path().segments.last()?.ident.to_string();
        [Self::Tool, Self::Resource, Self::Prompt].into_iter().find(|role| name == role.attribute())
    }

    pub fn attribute(self) -> &'static str {
        match self {
            Self::Tool => "mcp_tool",
            Self::Resource => "mcp_resource",
            Self::Prompt => "mcp_prompt",
        }
    }
}

pub struct Function {
    pub role: Role,
    pub uri: Option<LitStr>,
    pub options: Options,
    pub description: Option<TokenStream>,
    pub signature: Signature,
    pub parameters: Vec<Parameter>,
    /// The type of the `impl` block that it is in.
    pub self_type: Option<Type>,
}

impl Function {
    /// Reads the function, and strips our attributes from the parameters in `signature`.
    pub fn take(
        role: Role,
        tokens: TokenStream,
        attributes: &[Attribute],
        signature: &mut Signature,
        errors: &mut Errors,
    ) -> Self {
        let split_uri = |input: ParseStream| {
            let uri: Option<LitStr> = if role == Role::Resource { input.parse()? } else { None };
            if uri.is_some() && !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
            Ok((uri, input.parse()?))
        };
        let (uri, rest) = errors.syntax(split_uri.parse2(tokens)).unwrap_or_default();
        let own = match role {
            Role::Tool => TOOL,
            Role::Resource => RESOURCE,
            Role::Prompt => &[],
        };
        let mut options = Options::default();
        options.read(rest, &[COMMON, own], errors);
        let parameters = signature.inputs.iter_mut().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(Parameter::take(typed, errors)),
            FnArg::Receiver(_) => None,
        });
        Self {
            role,
            uri,
            description: docs::description(&options, attributes),
            options,
            parameters: parameters.collect(),
            signature: signature.clone(),
            self_type: None,
        }
    }

    /// The name that clients see, and what to blame for it.
    pub fn name(&self) -> (String, TokenStream) {
        match self.options.text("name") {
            Some(name) => (name.value(), name.to_token_stream()),
            None => {
                (self.signature.ident.unraw().to_string(), self.signature.ident.to_token_stream())
            }
        }
    }
}
