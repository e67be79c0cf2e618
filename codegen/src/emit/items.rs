//! `tools.rs`, `resources.rs` and `prompts.rs`: an annotated function for each item.

use catalogen::Task;
use catalogen_rules::Constraint;
use catalogen_spec::identifiers::Names;
use catalogen_spec::model::{Action, Field, Item, Role};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::names::{self, doc_comment, ident, renamed};
use super::{Emitter, types};

const CLIPPY_MAX_ARGUMENTS: usize = 7;

fn text_option(name: &str, text: Option<&str>) -> Option<TokenStream> {
    let name = ident(name);
    let text = names::string(text?);
    Some(quote!(#name = #text))
}

fn flag_option(name: &str, flag: Option<bool>) -> Option<TokenStream> {
    let name = ident(name);
    Some(if flag? { quote!(#name) } else { quote!(#name = false) })
}

fn time_option(name: &str, time: Option<std::time::Duration>) -> Option<TokenStream> {
    let millis = time?.as_millis();
    text_option(
        name,
        Some(&if millis % 1000 == 0 {
            format!("{}s", millis / 1000)
        } else {
            format!("{millis}ms")
        }),
    )
}

/// A doc comment where that is safe, and else an option.
fn described(description: &Option<String>) -> (Option<TokenStream>, Option<TokenStream>) {
    let comment = description.as_deref().and_then(doc_comment);
    let option = text_option("description", description.as_deref().filter(|_| comment.is_none()));
    (comment, option)
}

impl Emitter<'_> {
    pub(super) fn items(&mut self, section: &str) -> Vec<TokenStream> {
        let catalog = self.catalog;
        let mut names = Names::default();
        catalog
            .items
            .iter()
            .filter(|item| item.role.section() == section && !item.is_internal())
            .flat_map(|item| self.item(item, &mut names))
            .collect()
    }

    fn item(&mut self, item: &Item, names: &mut Names) -> Vec<TokenStream> {
        let function = names::snake(names, &item.name);
        let variables = names::of_parameters(item, names::for_variables());
        let (comment, description) = described(&item.description);
        let (attribute, mut options) = role_options(&item.role);
        let list = |name: &str, values: &[String]| {
            let name = ident(name);
            (!values.is_empty()).then(|| quote!(#name = [#(#values),*]))
        };
        let body = self.body(item, &variables);
        let upstream = self.catalog.upstream(item);
        options.extend([
            text_option("name", renamed(&function, &item.name)),
            text_option("title", item.title.as_deref()),
            description,
            list("icons", &item.icons),
            list("scopes", &item.scopes),
            list("claims", &item.claims),
            time_option("timeout", item.timeout),
            text_option("source", upstream.map(|(name, _)| name)),
            upstream
                .and_then(|(_, upstream)| upstream.max_calls)
                .map(proc_macro2::Literal::usize_unsuffixed)
                .map(|calls| quote!(source_limit = #calls)),
            // The user's own Rust may block.
            (body.is_async && !matches!(item.action, Action::Rust)).then(|| quote!(nonblocking)),
        ]);
        let options: Vec<_> = options.into_iter().flatten().collect();
        let options = (!options.is_empty()).then(|| quote!((#(#options),*)));

        let completer = matches!(item.action, Action::Article { .. })
            .then(|| names::snake(names, &format!("{} ids", item.name)));
        let own = item
            .params
            .iter()
            .zip(&variables)
            .map(|(param, variable)| parameter(item, param, variable, completer.as_ref()));
        let parameters: Vec<_> = body.injected.into_iter().chain(own).collect();
        let allowance = (parameters.len() > CLIPPY_MAX_ARGUMENTS)
            .then(|| quote!(#[allow(clippy::too_many_arguments)]));
        let nesting = types::allow_nesting(item);
        let asyncness = body.is_async.then(|| quote!(async));
        let output = body.output;
        let statements = body.statements;
        let source = if let Action::Article { source } = &item.action {
            Some(self.receiver(source))
        } else {
            None
        };
        let completer = completer.map(|name| {
            quote! {
                fn #name(sources: &Sources, prefix: &str) -> Vec<String> { #source.ids(prefix) }
            }
        });
        let function = quote! {
            #comment #[#attribute #options] #allowance #nesting
            #asyncness fn #function(#(#parameters),*) -> #output { #statements }
        };
        [function].into_iter().chain(completer).collect()
    }
}

fn role_options(role: &Role) -> (Ident, Vec<Option<TokenStream>>) {
    match role {
        Role::Tool(options) => {
            let task = options.task.map(|task| {
                if task == Task::Required { quote!(task = "required") } else { quote!(task) }
            });
            let hints = [
                ("read_only", Some(options.is_read_only)),
                ("destructive", options.destructive),
                ("idempotent", options.idempotent),
                ("open_world", options.open_world),
            ];
            let others = [
                text_option("confirm", options.confirm.as_deref()),
                task,
                text_option("app", options.app.as_deref()),
            ];
            (
                ident("mcp_tool"),
                hints
                    .into_iter()
                    .map(|(name, flag)| flag_option(name, flag))
                    .chain(others)
                    .collect(),
            )
        }
        Role::Resource { uri, mime_type, cache } => (
            ident("mcp_resource"),
            vec![
                Some(quote!(#uri)),
                text_option("mime_type", mime_type.as_deref()),
                time_option("cache", *cache),
            ],
        ),
        Role::Prompt => (ident("mcp_prompt"), Vec::new()),
    }
}

fn parameter(
    item: &Item,
    param: &Field,
    variable: &Ident,
    completer: Option<&Ident>,
) -> TokenStream {
    let (comment, description) = described(&param.description);
    let constraints = Constraint::OPTIONS
        .into_iter()
        .chain([("one_of", "enum")])
        .map(|(option, keyword)| (option, param.ty.constraints.get(keyword)));
    let values = constraints
        .chain([("default", param.default.as_ref()), ("examples", param.examples.as_ref())])
        .map(|(option, value)| {
            let option = ident(option);
            let value = names::json(value?);
            Some(quote!(#option = #value))
        });
    let others = [
        param.is_strict.then(|| quote!(strict)),
        text_option("from", param.from.as_ref().map(|claim| format!("caller.{claim}")).as_deref()),
        text_option("header", param.header.as_deref()),
        completer.map(|completer| quote!(complete = #completer)),
        description,
    ];
    let options: Vec<_> = [text_option("rename", renamed(variable, &param.name))]
        .into_iter()
        .chain(values)
        .chain(others)
        .flatten()
        .collect();
    let attribute = (!options.is_empty()).then(|| quote!(#[mcp(#(#options),*)]));
    let is_owned = matches!(item.action, Action::Rust | Action::Steps(_));
    let ty = if is_owned { types::of_parameter(param) } else { types::borrowed(param) };
    quote!(#comment #attribute #variable: #ty)
}
