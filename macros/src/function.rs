//! An annotated function, as parsed.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, FnArg, Signature, Token, Type};

use crate::docs::Docs;
use crate::errors::Errors;
use crate::options::Takes::{Expression, Flag, FlagOrText, Literal, Text, Texts};
use crate::options::{Options, Table};
use crate::parameter::{Parameter, ParameterKind};

const COMMON: &Table = &[
    ("name", Text(r#""find_order""#)),
    ("title", Text(r#""Find an order""#)),
    ("description", Expression(r#""…""#)),
    ("icons", Texts(r#"["https://example.com/icon.png"]"#)),
    ("timeout", Text(r#""30s""#)),
    ("source", Text(r#""billing""#)),
    ("source_limit", Expression("16")),
    ("nonblocking", Flag),
    ("scopes", Texts(r#"["orders:read"]"#)),
    ("claims", Texts(r#"["sub"]"#)),
    ("errors", Literal(r#""visible""#)),
    ("meta", Expression("json!({ … })")),
];
const TOOL: &Table = &[
    ("read_only", Flag),
    ("destructive", Flag),
    ("idempotent", Flag),
    ("open_world", Flag),
    ("structured", Flag),
    ("confirm", Text(r#""Delete {{ id }}?""#)),
    ("task", FlagOrText),
    ("app", Text(r#""ui://chart""#)),
    ("input_schema", Expression("json!({ … })")),
];
const RESOURCE: &Table = &[
    ("mime_type", Text(r#""text/markdown""#)),
    ("cache", Text(r#""5m""#)),
    ("private", Flag),
    ("list", Expression("my_function")),
];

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
    pub uri: Option<Expr>,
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
            let uri = (role == Role::Resource && starts_with_uri(input))
                .then(|| input.parse())
                .transpose()?;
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
        let mut parameters: Vec<_> = parameters.collect();
        let mut docs = Docs::read(attributes);
        for parameter in parameters.iter_mut().filter(|p| p.kind != ParameterKind::Flattened) {
            let listed = docs.take_argument(&[&parameter.variable, &parameter.name]);
            parameter.description = parameter.description.take().or(listed);
        }
        Self {
            role,
            uri,
            description: docs.description(&options),
            options,
            parameters,
            signature: signature.clone(),
            self_type: None,
        }
    }

    /// An expression for the name that clients see.
    pub fn name(&self) -> TokenStream {
        let own = || self.signature.ident.unraw().to_string().into_token_stream();
        self.options.value("name").map_or_else(own, ToTokens::to_token_stream)
    }
}

/// A string or a constant, and not yet an option.
fn starts_with_uri(input: ParseStream) -> bool {
    let is_option = |word: syn::Ident| word.to_string().chars().all(|c| !c.is_uppercase());
    let is_path = input.peek2(Token![::]) || input.peek2(Token![!]);
    !input.is_empty() && (is_path || !input.fork().call(syn::Ident::parse_any).is_ok_and(is_option))
}
