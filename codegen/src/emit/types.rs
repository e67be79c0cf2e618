//! `types.rs`: a struct or an enum for each named type.

use std::collections::HashSet;

use catalogen_backends::Envelope;
use catalogen_rules::schema::FROM;
use catalogen_spec::identifiers::Names;
use catalogen_spec::model::{Body, Field, Item, Kind, Named, Returns, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::names::{self, doc_comment, ident, renamed};
use super::{Emitter, key};

pub(super) fn owned(ty: &Type) -> TokenStream {
    let (name, inner) = match &ty.kind {
        Kind::String => ("String", None),
        Kind::Integer => ("i64", None),
        Kind::Number => ("f64", None),
        Kind::Boolean => ("bool", None),
        Kind::Decimal => ("Decimal", None),
        Kind::Date => ("Date", None),
        Kind::DateTime => ("DateTime", None),
        Kind::Any => ("Json", None),
        Kind::Named(name) => (name.as_str(), None),
        Kind::List(item) => ("Vec", Some(owned(item))),
        Kind::Map(value) => {
            let value = owned(value);
            ("BTreeMap", Some(quote!(String, #value)))
        }
    };
    let name = ident(name);
    let inner = inner.into_iter();
    quote!(#name #(<#inner>)*)
}

/// The type of a parameter that is moved on.
pub(super) fn of_parameter(param: &Field) -> TokenStream {
    let ty = owned(&param.ty);
    if param.may_be_absent() { quote!(Option<#ty>) } else { ty }
}

/// The type of a parameter that is only read.
pub(super) fn borrowed(param: &Field) -> TokenStream {
    let ty = match (&param.ty.kind, owned(&param.ty)) {
        (Kind::Integer | Kind::Number | Kind::Boolean, ty) => ty,
        (Kind::String, _) => quote!(&str),
        (Kind::List(item), _) => {
            let item = owned(item);
            quote!(&[#item])
        }
        (_, ty) => quote!(&#ty),
    };
    if param.may_be_absent() { quote!(Option<#ty>) } else { ty }
}

pub(super) fn returned(returns: &Returns) -> TokenStream {
    let ty = owned(&returns.ty);
    match returns.envelope {
        Envelope::None => ty,
        Envelope::Capped => quote!(Capped<#ty>),
        Envelope::Trimmed => quote!(Trimmed<#ty>),
        Envelope::Paged => quote!(backends::Page<#ty>),
    }
}

/// The name in Rust of one of a record's `fields`.
pub(super) fn field_name(fields: &[Field], wanted: &Field) -> Ident {
    let mut names = Names::default();
    for earlier in fields.iter().take_while(|field| field.name != wanted.name) {
        names.snake(&earlier.name);
    }
    names::snake(&mut names, &wanted.name)
}

/// For a function whose result clippy would find too deeply nested.
pub(super) fn allow_nesting(item: &Item) -> Option<TokenStream> {
    let depth = returned(item.returns.as_ref()?).to_string().matches('<').count();
    (depth > 2).then(|| quote!(#[allow(clippy::type_complexity)]))
}

/// A doc comment where that is safe, and else an option for the `schemars` attribute.
fn described(description: Option<&str>, options: &mut Vec<TokenStream>) -> Option<TokenStream> {
    let comment = doc_comment(description?);
    options.extend(
        description
            .filter(|_| comment.is_none())
            .map(names::string)
            .map(|text| quote!(description = #text)),
    );
    comment
}

fn attribute(name: &str, options: &[TokenStream]) -> Option<TokenStream> {
    let name = ident(name);
    (!options.is_empty()).then(|| quote!(#[#name(#(#options),*)]))
}

fn keywords(ty: &Type, from: Option<&String>) -> Vec<TokenStream> {
    let constraints =
        ty.constraints.iter().map(|(keyword, value)| (keyword.as_str(), names::json(value)));
    let (keywords, values): (Vec<_>, Vec<_>) =
        constraints.chain(from.map(|from| (FROM, quote!(#from)))).unzip();
    (!keywords.is_empty()).then(|| quote!(extend(#(#keywords = #values),*))).into_iter().collect()
}

impl Emitter<'_> {
    pub(super) fn types(&self) -> Vec<TokenStream> {
        let reachable = self.catalog.reachable_types();
        let named = self.catalog.types.iter().filter(|(name, _)| reachable.contains(name.as_str()));
        let arguments = self.catalog.items.iter().filter_map(|item| self.arguments(item));
        named.map(|(name, named)| self.named(name, named)).chain(arguments).collect()
    }

    /// What the user's Rust gets for an item that it implements, or gives to an internal tool.
    fn arguments(&self, item: &Item) -> Option<TokenStream> {
        let ty = self.argument_types.get(&key(item))?;
        let mut fields = Vec::new();
        for (param, name) in item.params.iter().zip(names::of_parameters(item, Names::default())) {
            let comment = param.description.as_deref().and_then(doc_comment);
            let mut ty = of_parameter(param);
            let mut serde = Vec::new();
            if item.is_called() {
                if param.from.is_some() {
                    continue;
                }
                if param.default.is_some() {
                    ty = quote!(Option<#ty>);
                }
                serde.extend(renamed(&name, &param.name).map(|name| quote!(rename = #name)));
                if param.is_optional || param.default.is_some() {
                    serde.push(quote!(skip_serializing_if = "Option::is_none"));
                }
            }
            let serde = attribute("serde", &serde);
            fields.push(quote!(#comment #serde pub #name: #ty));
        }
        let comment = format!(" The arguments of `{}`.", item.name);
        let serializable =
            item.is_called().then(|| quote!(#[mcp_type(output)] #[allow(dead_code)]));
        Some(
            quote!(#[doc = #comment] #serializable #[derive(Clone, Debug)] pub struct #ty { #(#fields),* }),
        )
    }

    fn named(&self, name: &str, named: &Named) -> TokenStream {
        let ty = ident(name);
        let mut options = Vec::new();
        let comment = described(named.description.as_deref(), &mut options);
        let (derives, body) = match &named.body {
            Body::Enum(choices) => {
                let mut names = Names::default();
                let is_snake_case = |choice: &String| {
                    choice.split('_').all(|word| {
                        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase())
                    })
                };
                let is_all_snake_case =
                    choices.iter().all(|choice| is_snake_case(choice) && choice != "self");
                let rename_all =
                    is_all_snake_case.then(|| quote!(#[serde(rename_all = "snake_case")]));
                let variants = choices.iter().map(|choice| {
                    let variant = ident(&names.upper_camel(choice));
                    let rename =
                        renamed(&variant, choice).filter(|_| !is_all_snake_case).into_iter();
                    quote!(#(#[serde(rename = #rename)])* #variant)
                });
                (
                    quote!(Clone, Copy, Debug, PartialEq, Eq),
                    quote!(#rename_all pub enum #ty { #(#variants),* }),
                )
            }
            Body::Union(forms) => {
                let variant = |form: &Type| {
                    let kind = form.json_kind(&self.catalog.types).unwrap_or_default();
                    let variant = ident(&Names::default().upper_camel(kind));
                    let inner = owned(form);
                    // A record may be large, and may hold this union.
                    match form.fields(&self.catalog.types) {
                        Some(_) => quote!(#variant(Box<#inner>)),
                        None => quote!(#variant(#inner)),
                    }
                };
                let variants = forms.iter().map(variant);
                (quote!(Clone, Debug), quote!(#[serde(untagged)] pub enum #ty { #(#variants),* }))
            }
            Body::Newtype(inner) => {
                let keywords = attribute("schemars", &keywords(inner, None));
                let inner = owned(inner);
                (quote!(Clone, Debug), quote!(pub struct #ty(#keywords pub #inner);))
            }
            Body::Record { fields, is_closed } => {
                options.extend(is_closed.then(|| quote!(deny_unknown_fields)));
                let mut names = Names::default();
                let fields = fields.iter().map(|field| self.field(name, field, &mut names));
                (quote!(Clone, Debug), quote!(pub struct #ty { #(#fields),* }))
            }
        };
        let options = attribute("schemars", &options);
        quote!(#comment #[mcp_type] #[derive(#derives)] #options #body)
    }

    fn field(&self, owner: &str, field: &Field, names: &mut Names) -> TokenStream {
        let name = names::snake(names, &field.name);
        let mut ty = owned(&field.ty);
        let mut serde =
            Vec::from_iter(renamed(&name, &field.name).map(|name| quote!(rename = #name)));
        let mut schemars = keywords(&field.ty, field.from.as_ref());
        let comment = described(field.description.as_deref(), &mut schemars);
        // An absent value is left out and never null, so the schema is that of the type itself.
        let spelt = ty.to_string().replace(' ', "").replace(',', ", ");
        if self.holds(&field.ty, owner) {
            ty = quote!(Box<#ty>);
        }
        if field.is_optional {
            ty = quote!(Option<#ty>);
            serde.push(quote!(default, skip_serializing_if = "Option::is_none"));
            schemars.insert(0, quote!(with = #spelt));
        }
        let serde = attribute("serde", &serde);
        let schemars = attribute("schemars", &schemars);
        quote!(#comment #serde #schemars pub #name: #ty)
    }

    /// Whether a `ty` has an `owner` inside it with no list or map between, so that it needs a box.
    fn holds(&self, ty: &Type, owner: &str) -> bool {
        let mut open = vec![ty];
        let mut seen = HashSet::new();
        while let Some(ty) = open.pop() {
            if let Kind::Named(name) = &ty.kind
                && seen.insert(name.as_str())
            {
                open.extend(self.catalog.types[name].parts());
            }
        }
        seen.contains(owner)
    }
}
