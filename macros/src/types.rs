//! What can be told of a type from its spelling. The compiler judges the rest.

use catalogen_rules::Kind;
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, PathArguments, PathSegment, Receiver, ReceiverKind, Type};

pub fn peel(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel(&group.elem),
        Type::Paren(paren) => peel(&paren.elem),
        ty => ty,
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    if let Type::Path(path) = peel(ty) { path.path.segments.last() } else { None }
}

pub fn name(ty: &Type) -> Option<String> {
    last_segment(ty).map(|segment| segment.ident.to_string())
}

/// The `T` of `&T` and `&mut T`.
pub fn referent(ty: &Type) -> Option<&Type> {
    if let Type::Reference(reference) = peel(ty) { Some(&reference.elem) } else { None }
}

pub fn is_mutable_reference(ty: &Type) -> bool {
    matches!(peel(ty), Type::Reference(reference) if reference.mutability.is_some())
}

/// The type of `self: Arc<Self>` or `self: &Arc<Self>`.
pub fn shared_receiver(receiver: &Receiver) -> Option<&Type> {
    let ReceiverKind::Typed(_, ty) = &receiver.kind else { return None };
    (name(referent(ty).unwrap_or(ty))? == "Arc" && !is_mutable_reference(ty)).then_some(ty)
}

/// The `T` of `Option<T>`.
pub fn optional(ty: &Type) -> Option<&Type> {
    let segment = last_segment(ty).filter(|segment| segment.ident == "Option")?;
    let PathArguments::AngleBracketed(generics) = &segment.arguments else { return None };
    if let GenericArgument::Type(inner) = generics.args.first()? { Some(inner) } else { None }
}

/// The type without its `Option` and its reference.
pub fn core(ty: &Type) -> &Type {
    optional(ty).or(referent(ty)).map_or(peel(ty), core)
}

/// The type to read for a parameter that borrows a `referent`, and whether that dereferences to it.
pub fn owner(referent: &Type) -> (TokenStream, bool) {
    match (peel(referent), name(referent).as_deref()) {
        (Type::Slice(slice), _) => {
            let item = &slice.elem;
            (quote!(::std::vec::Vec<#item>), true)
        }
        (_, Some("str")) => (quote!(::std::string::String), true),
        (_, Some("Path")) => (quote!(::std::path::PathBuf), true),
        _ => (referent.to_token_stream(), false),
    }
}

/// What a well-known type holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    Text,
    Integer { min: i128, max: i128 },
    Float,
    Boolean,
    List,
}

impl Known {
    pub fn of(ty: &Type) -> Option<Self> {
        let ty = core(ty);
        if matches!(ty, Type::Slice(_) | Type::Array(_)) {
            return Some(Self::List);
        }
        let name = name(ty)?;
        Some(match name.as_str() {
            "String" | "str" | "PathBuf" => Self::Text,
            "f32" | "f64" => Self::Float,
            "bool" => Self::Boolean,
            "Vec" | "VecDeque" | "HashSet" | "BTreeSet" => Self::List,
            "u8" | "u16" | "u32" | "u64" | "usize" | "i8" | "i16" | "i32" | "i64" | "isize" => {
                let values = 1i128 << name[1..].parse().unwrap_or(64u32);
                let min = if name.starts_with('i') { -values / 2 } else { 0 };
                Self::Integer { min, max: min + values - 1 }
            }
            _ => return None,
        })
    }

    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Text => Some(Kind::Text),
            Self::Integer { .. } | Self::Float => Some(Kind::Number),
            Self::List => Some(Kind::List),
            Self::Boolean => None,
        }
    }
}

/// The first token, at any depth, that passes `test`.
pub fn find_token(tokens: TokenStream, test: &dyn Fn(&TokenTree) -> bool) -> Option<TokenTree> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => find_token(group.stream(), test),
        token => test(&token).then_some(token),
    })
}

/// `tokens` as they must be spelt outside the function: with `Self` named, and lifetimes inferred.
pub fn detached(tokens: TokenStream, self_type: Option<&Type>) -> TokenStream {
    let mut follows_tick = false;
    let detach = |token: TokenTree| {
        let is_lifetime = std::mem::replace(
            &mut follows_tick,
            matches!(&token, TokenTree::Punct(p) if p.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(name) if is_lifetime && name != "static" => {
                Ident::new("_", name.span()).into_token_stream()
            }
            TokenTree::Ident(name) if name == "Self" && self_type.is_some() => {
                self_type.map(with_turbofish).into_token_stream()
            }
            TokenTree::Group(group) => {
                let mut detached =
                    Group::new(group.delimiter(), detached(group.stream(), self_type));
                detached.set_span(group.span());
                detached.into_token_stream()
            }
            token => token.into_token_stream(),
        }
    };
    tokens.into_iter().map(detach).collect()
}

/// `Orders::<T>` is a type and the start of an expression alike.
fn with_turbofish(ty: &Type) -> Type {
    let mut ty = ty.clone();
    if let Type::Path(path) = &mut ty
        && let Some(PathArguments::AngleBracketed(generics)) =
            path.path.segments.last_mut().map(|last| &mut last.arguments)
    {
        generics.colon2_token = Some(Default::default());
    }
    ty
}
