//! `sources.rs`: the struct that holds every open source.

use std::io;

use catalogen_articles::Settings;
use catalogen_backends::Environment;
use catalogen_spec::model::Source;
use proc_macro2::TokenStream;
use quote::quote;

use super::names::{self, ident};
use super::{Emitter, literal};

impl Emitter<'_> {
    pub(super) fn sources(&mut self) -> io::Result<Vec<TokenStream>> {
        let catalog = self.catalog;
        let mut variables = names::for_variables();
        let mut fields = Vec::new();
        let mut filled = Vec::new();
        let mut opened = Vec::new();
        let mut probes = Vec::new();
        for (name, source) in catalog.used_sources() {
            let linkage = source.linkage();
            let module = ident(linkage.module);
            let ty = ident(linkage.opened);
            let settings = self.settings(name, source, linkage.module)?;
            let field = &self.source_fields[name.as_str()];
            let variable = names::snake(&mut variables, name);
            fields.push(quote!(pub #field: #module::#ty));
            filled.push(quote!(let #variable = environment.fill(#settings);));
            probes.push(quote!(.probe(#name, |sources: &Sources| &sources.#field)));
            opened.push(quote!(#field: #variable.open(#name, &folder)?));
        }
        let mut of_actions = Environment::empty();
        for item in &catalog.items {
            item.action.note_variables(&mut of_actions);
        }
        let of_actions = of_actions.unset();
        let preamble = (!fields.is_empty()).then(|| {
            quote! {
                let mut environment = Environment::default();
                #(#filled)*
                #(environment.require(#of_actions);)*
                environment.finish()?;
                let folder = catalogen::data_dir()?;
            }
        });
        let allowance = catalog
            .has_own_rust()
            .then(|| quote!(#[allow(dead_code, reason = "some may be only for `custom.rs`")]));
        Ok(vec![
            quote! {
                #[doc = " The catalog's sources, shared by all calls."]
                #allowance
                pub struct Sources { #(#fields),* }
            },
            quote! {
                impl Sources {
                    pub fn open() -> Result<Self, Box<dyn Error>> { #preamble Ok(Self { #(#opened),* }) }
                }
            },
            quote! {
                #[doc = " Has `/readyz` ask each source."]
                pub fn probed(server: catalogen::Builder) -> catalogen::Builder { server #(#probes)* }
            },
        ])
    }

    /// The settings of `source`, with any content that the program carries for it.
    fn settings(&mut self, name: &str, source: &Source, module: &str) -> io::Result<TokenStream> {
        match source {
            Source::Articles(settings) if settings.remote().is_none() => {
                let public = self.embed_articles(name, settings)?;
                let mut fields = quote!(embedded: #public);
                if let Some(staff) = settings.for_staff() {
                    let staff = self.embed_articles(&format!("{name} for staff"), &staff)?;
                    fields.extend(quote!(, embedded_for_staff: #staff));
                }
                Ok(literal::print_with(&settings.without_loading(), module, Some(fields)))
            }
            Source::Articles(_) | Source::Rest(_) | Source::Database(_) => {
                Ok(literal::print(source, module))
            }
        }
    }

    fn embed_articles(&mut self, name: &str, settings: &Settings) -> io::Result<TokenStream> {
        let pack = settings.pack().map_err(io::Error::other)?;
        let path = self.embed(name, "jsonl", pack.bytes()?.into());
        Ok(quote!(Some(include_str!(#path))))
    }
}
