//! The `name` and `name = value` lists inside all our attributes and macros.

use catalogen_rules::{Literal, Number, name};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, ExprUnary, Lit, LitStr, Token, UnOp};

use crate::errors::Errors;

/// What an option takes. The text is an example, for errors.
#[derive(Clone, Copy)]
pub enum Takes {
    /// Nothing, `= true` or `= false`.
    Flag,
    /// A string that the macro itself must read.
    Literal(&'static str),
    /// A string, or a constant that is checked at start-up.
    Text(&'static str),
    /// One of those, or a list of them.
    Texts(&'static str),
    Expression(&'static str),
    FlagOrText,
}

pub type Table = [(&'static str, Takes)];

pub struct Setting {
    pub name: Ident,
    pub value: Option<Expr>,
}

impl Parse for Setting {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = Ident::parse_any(input)
            .map_err(|_| input.error("expected an option, as in `name = \"…\"`"))?;
        if input.is_empty() || input.peek(Token![,]) {
            return Ok(Self { name, value: None });
        }
        input
            .parse::<Token![=]>()
            .map_err(|_| input.error(format!("expected `,`, or `=` as in `{name} = …`")))?;
        Ok(Self { name, value: Some(input.parse()?) })
    }
}

/// Options that are known, given once, and of the right form.
#[derive(Default)]
pub struct Options {
    settings: Vec<Setting>,
    /// Whether one was dropped, so that its absence proves nothing.
    pub is_incomplete: bool,
}

impl Options {
    pub fn read(&mut self, tokens: TokenStream, tables: &[&Table], errors: &mut Errors) {
        let before = errors.count();
        let known = || tables.iter().copied().flatten();
        let settings =
            errors.syntax(Punctuated::<Setting, Token![,]>::parse_terminated.parse2(tokens));
        for setting in settings.into_iter().flatten() {
            let option = setting.name.to_string();
            match known().find(|(name, _)| *name == option) {
                None => {
                    let advice = name::suggest(&option, known().map(|(name, _)| *name));
                    errors.add(&setting.name, format!("unknown option `{option}`; {advice}"));
                }
                Some(_) if self.get(&option).is_some() => {
                    errors.add(&setting.name, format!("`{option}` is given twice; remove one"));
                }
                Some((_, takes)) => match (takes.misfit(&setting), &setting.value) {
                    (None, _) => self.settings.push(setting),
                    (Some(advice), Some(value)) => errors.add(value, advice),
                    (Some(advice), None) => errors.add(&setting.name, advice),
                },
            }
        }
        self.is_incomplete |= errors.count() > before;
    }

    pub fn all(&self) -> &[Setting] {
        &self.settings
    }

    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.get(name)?.value.as_ref()
    }

    pub fn text(&self, name: &str) -> Option<&LitStr> {
        text(self.value(name)?)
    }

    /// The items of a list, or the one value.
    pub fn list(&self, name: &str) -> Vec<&Expr> {
        self.value(name).map(items).unwrap_or_default()
    }

    pub fn texts(&self, name: &str) -> Vec<&LitStr> {
        self.list(name).into_iter().filter_map(text).collect()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.value.as_ref().map_or(Some(true), boolean)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    /// The option `errors`, as the runtime's enum.
    pub fn errors(&self) -> Option<TokenStream> {
        let runtime = crate::runtime();
        match self.text("errors")?.value().as_str() {
            "visible" => Some(quote!(#runtime::Errors::Visible)),
            "hidden" => Some(quote!(#runtime::Errors::Hidden)),
            _ => None,
        }
    }

    pub fn check_errors(&self, errors: &mut Errors) {
        if let Some(choice) = self.text("errors").filter(|_| self.errors().is_none()) {
            errors.add(choice, r#"write `errors = "visible"` or `errors = "hidden"`"#);
        }
    }
}

impl Takes {
    fn misfit(self, Setting { name, value }: &Setting) -> Option<String> {
        let value = value.as_ref();
        let is_flag = value.is_none_or(|value| boolean(value).is_some());
        let (fits, example) = match self {
            Self::Flag => {
                return (!is_flag).then(|| format!("write `{name}` alone, or `{name} = false`"));
            }
            Self::FlagOrText => (is_flag || value.and_then(text).is_some(), "\"…\""),
            Self::Literal(example) => (value.and_then(text).is_some(), example),
            Self::Text(example) => (value.is_some_and(may_be_text), example),
            Self::Texts(example) => {
                (value.is_some_and(|all| items(all).into_iter().all(may_be_text)), example)
            }
            Self::Expression(example) => (value.is_some(), example),
        };
        (!fits).then(|| format!("write it as in `{name} = {example}`"))
    }
}

fn may_be_text(value: &Expr) -> bool {
    text(value).is_some() || (lit(value).is_none() && !matches!(value, Expr::Array(_)))
}

fn items(value: &Expr) -> Vec<&Expr> {
    match value {
        Expr::Array(array) => array.elems.iter().collect(),
        Expr::Group(group) => items(&group.expr),
        one => vec![one],
    }
}

fn lit(value: &Expr) -> Option<&Lit> {
    match value {
        Expr::Lit(ExprLit { lit, .. }) => Some(lit),
        // What a `macro_rules` passes on arrives in an invisible group.
        Expr::Group(group) => lit(&group.expr),
        _ => None,
    }
}

pub fn text(value: &Expr) -> Option<&LitStr> {
    if let Lit::Str(text) = lit(value)? { Some(text) } else { None }
}

pub fn boolean(value: &Expr) -> Option<bool> {
    if let Lit::Bool(boolean) = lit(value)? { Some(boolean.value) } else { None }
}

pub fn number(value: &Expr) -> Option<Number> {
    let (sign, value) = match value {
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => ("-", &**expr),
        value => ("", value),
    };
    let digits = match lit(value)? {
        Lit::Int(int) => int.base10_digits(),
        Lit::Float(float) => float.base10_digits(),
        _ => return None,
    };
    Number::parse(&format!("{sign}{digits}"))
}

/// Calls `action` with `value` if that is a string or a number. Other values are checked at start-up.
pub fn with_literal<T>(value: &Expr, action: impl FnOnce(Literal<'_>) -> T) -> Option<T> {
    match text(value) {
        Some(text) => Some(action(Literal::Text(&text.value()))),
        None => number(value).map(Literal::Number).map(action),
    }
}
