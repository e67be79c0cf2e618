//! `main!`, `server!` and `functions!`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::Expr;
use syn::ext::IdentExt;

use crate::errors::Errors;
use crate::options::Takes::{Expression, Literal};
use crate::options::{self, Options, Table};
use crate::{package, runtime};

const OPTIONS: &Table = &[
    ("name", Expression(r#""support""#)),
    ("version", Expression(r#""1.0.0""#)),
    ("title", Expression(r#""Help desk""#)),
    ("instructions", Expression(r#""Search before you answer.""#)),
    ("crates", Expression("[my_lib]")),
    ("state", Expression("Database::open()?")),
    ("service", Expression("Orders::new(store)")),
    ("errors", Literal(r#""visible""#)),
];

struct Server {
    name: TokenStream,
    version: TokenStream,
    builder: TokenStream,
}

impl Server {
    fn read(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Options::default();
        let runtime = runtime();
        options.read(tokens, &[OPTIONS], errors);
        let or_package = |option, variable: &str| {
            options
                .value(option)
                .map_or_else(|| quote!(::core::env!(#variable)), Expr::to_token_stream)
        };
        let name = or_package("name", "CARGO_PKG_NAME");
        let version = or_package("version", "CARGO_PKG_VERSION");
        let title = options.value("title").into_iter();
        let instructions = options.value("instructions").into_iter();
        let mut sets = vec![own_set(options.get("crates").is_some())];
        sets.extend(options.list("crates").into_iter().map(|path| set(path, errors)));
        let states = options.list("state");
        let services = options.list("service");
        options.check_errors(errors);
        let visibility = options.errors().into_iter();
        let builder = quote! {
            #runtime::Server::builder(#name, #version)
                #(.title(#title))* #(.instructions(#instructions))* #(.functions(#sets))* #(.state(#states))*
                #(.service(#services))* #(.errors(#visibility))*
        };
        Self { name, version, builder }
    }
}

pub fn main(tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let runtime = runtime();
    let Server { name, version, builder } = Server::read(tokens, &mut errors);
    let body = errors.or(|| quote!(#runtime::expansion::main(#name, #version, async { ::core::result::Result::Ok(#builder) })));
    quote!(fn main() -> ::std::process::ExitCode { #body })
}

pub fn server(tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Server { builder, .. } = Server::read(tokens, &mut errors);
    let expression = errors.or(|| builder);
    quote!({ #expression })
}

pub fn functions(tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let path: Option<Expr> =
        if tokens.is_empty() { None } else { errors.syntax(syn::parse2(tokens)) };
    let set = path.map_or_else(|| own_set(false), |path| set(&path, &mut errors));
    let expression = errors.or(|| set);
    quote!({ #expression })
}

/// This crate's functions. With the package's main program, those of its library count as its own.
fn own_set(has_chosen_crates: bool) -> TokenStream {
    let runtime = runtime();
    let own = quote!(#runtime::Functions::under(::core::module_path!(), ""));
    match package::library().filter(|library| library.is_of_main_program || !has_chosen_crates) {
        Some(package::Library { name, is_of_main_program }) => {
            let library = format_ident!("r#{name}");
            quote!({ #[allow(unused_imports)] use ::#library as _; #own.beside(#name, #is_of_main_program) })
        }
        None => own,
    }
}

fn set(path: &Expr, errors: &mut Errors) -> TokenStream {
    let (import, spelt) = match (path, options::text(path)) {
        (_, Some(text)) => (None, text.value()),
        (Expr::Path(path), _) => {
            let segments: Vec<_> = path
                .path
                .segments
                .iter()
                .map(|segment| segment.ident.unraw().to_string())
                .collect();
            let is_keyword = segments
                .last()
                .is_some_and(|last| ["crate", "self", "super"].contains(&last.as_str()));
            // The import checks the path, and links a crate that nothing else mentions.
            (
                (!is_keyword).then(|| quote!(#[allow(unused_imports)] use #path as _;)),
                segments.join("::"),
            )
        }
        (other, _) => {
            errors.add(other, "expected the path of a crate or a module, such as `my_lib`");
            (None, String::new())
        }
    };
    let runtime = runtime();
    quote!({ #import #runtime::Functions::under(::core::module_path!(), #spelt) })
}
