//! The rules for an annotated function, one function each.

mod parameter;

use catalogen_rules::{UriTemplate, is_uri, name, sentence};
use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, GenericParam, ReceiverKind, Safety};

use crate::errors::Errors;
use crate::function::{Function, Role};
use crate::parameter::{Parameter, ParameterKind};
use crate::types;

/// `others` are the attributes beside the one that is being expanded.
pub fn only_role(others: &[Attribute], errors: &mut Errors) {
    for second in others.iter().filter(|attribute| Role::of(attribute).is_some()) {
        errors.add(second, "a function has one role; call it from a second function for the other");
    }
}

pub fn function(function: &Function, errors: &mut Errors) {
    option_values(function, errors);
    hints_agree(function, errors);
    async_if_nonblocking(function, errors);
    named_for_every_host(function, errors);
    described(function, errors);
    callable(function, errors);
    receiver_is_shared(function, errors);
    for parameter in &function.parameters {
        parameter::parameter(function, parameter, errors);
    }
    names_are_unique(function, errors);
    one_flattened_at_most(function, errors);
    uri_matches_parameters(function, errors);
    confirmation_names_parameters(function, errors);
}

fn option_values(function: &Function, errors: &mut Errors) {
    let options = &function.options;
    options.check_errors(errors);
    for time in ["timeout", "cache"].into_iter().filter_map(|name| options.text(name)) {
        errors.rule(time, catalogen_rules::duration(&time.value()));
    }
    for scope in options.texts("scopes") {
        errors.rule(scope, name::check_scope(&scope.value()));
    }
    for icon in options.texts("icons") {
        if !is_uri(&icon.value()) {
            errors.add(icon, "an icon is an `https:` or `data:` URI");
        }
    }
    if let Some(task) = options.text("task").filter(|task| task.value() != "required") {
        errors.add(task, r#"write `task` alone, or `task = "required"`"#);
    }
    if let Some(app) = options.text("app").filter(|app| !app.value().starts_with("ui://")) {
        errors.add(app, "an app is the URI of a resource that starts with `ui://`");
    }
}

fn hints_agree(function: &Function, errors: &mut Errors) {
    let options = &function.options;
    if let Some(destructive) = options
        .get("destructive")
        .filter(|_| options.is_on("destructive") && options.is_on("read_only"))
    {
        errors.add(
            &destructive.name,
            "a tool cannot be both `read_only` and `destructive`; remove one",
        );
    }
}

fn async_if_nonblocking(function: &Function, errors: &mut Errors) {
    if let Some(option) = function.options.get("nonblocking")
        && function.signature.asyncness.is_none()
    {
        errors.add(&option.name, "`nonblocking` is for an `async fn`; remove it, since a plain function that is quick needs no other thread");
    }
}

fn named_for_every_host(function: &Function, errors: &mut Errors) {
    if function.role == Role::Resource {
        return;
    }
    let own = &function.signature.ident;
    if let Some(name) = function.options.text("name") {
        errors.rule(name, name::check(&name.value()));
    } else if function.options.get("name").is_none() {
        errors.rule(own, name::check(&own.unraw().to_string()));
    }
}

fn described(function: &Function, errors: &mut Errors) {
    if function.role == Role::Tool
        && function.description.is_none()
        && !function.options.is_incomplete
    {
        let message = "a model chooses tools by their descriptions; add a `///` comment that says when to use this one";
        errors.add(&function.signature.ident, message);
    }
}

fn callable(function: &Function, errors: &mut Errors) {
    let signature = &function.signature;
    if let Safety::Unsafe(keyword) = signature.safety {
        errors.add(
            keyword,
            "a client cannot uphold the contract of an `unsafe` function; wrap it in a safe one",
        );
    }
    for generic in signature
        .generics
        .params
        .iter()
        .filter(|generic| !matches!(generic, GenericParam::Lifetime(_)))
    {
        errors.add(generic, "a generic function has no one schema; use a concrete type");
    }
    let types = function.parameters.iter().map(|parameter| parameter.ty.to_token_stream());
    let is_impl = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "impl");
    for keyword in types
        .chain([signature.output.to_token_stream()])
        .filter_map(|ty| types::find_token(ty, &is_impl))
    {
        errors.add(
            keyword,
            "`impl Trait` has no schema; use a concrete type, and `async fn` for a future",
        );
    }
}

fn receiver_is_shared(function: &Function, errors: &mut Errors) {
    let Some(receiver) = function.signature.receiver() else { return };
    if function.self_type.is_none() {
        errors.add(receiver, "to serve a method, put `#[catalogen::mcp_impl]` on its `impl` block");
    } else if !matches!(receiver.kind, ReceiverKind::Reference(_, _, None))
        && types::shared_receiver(receiver).is_none()
    {
        errors.add(
            receiver,
            "calls run at the same time; take `&self`, and put what changes in a `Mutex`",
        );
    }
}

fn names_are_unique(function: &Function, errors: &mut Errors) {
    let arguments: Vec<_> = function
        .parameters
        .iter()
        .filter(|p| p.kind == ParameterKind::Argument && !p.name.is_empty())
        .collect();
    for (index, parameter) in arguments.iter().enumerate() {
        if arguments[..index].iter().any(|earlier| earlier.name == parameter.name) {
            errors.add(
                &parameter.name_tokens,
                format!("two parameters are named `{}`; rename one", parameter.name),
            );
        }
    }
}

fn one_flattened_at_most(function: &Function, errors: &mut Errors) {
    for parameter in function
        .parameters
        .iter()
        .filter(|parameter| parameter.kind == ParameterKind::Flattened)
        .skip(1)
    {
        let option = parameter.options.get("flatten").map(|setting| &setting.name);
        errors.add(
            option,
            "only one parameter can be flattened; join the structs with `#[serde(flatten)]`",
        );
    }
}

/// Whether some names are out of the macro's sight, so that a missing one proves nothing.
fn has_unknown_names(function: &Function) -> bool {
    function.parameters.iter().any(|parameter| {
        parameter.kind == ParameterKind::Flattened || parameter.options.is_incomplete
    })
}

fn uri_matches_parameters(function: &Function, errors: &mut Errors) {
    let Some(uri) = &function.uri else {
        if function.role == Role::Resource && !function.options.is_incomplete {
            errors.add(
                &function.signature.ident,
                r#"a resource needs a URI, as in `#[mcp_resource("notes://all")]`"#,
            );
        }
        return;
    };
    // A constant is checked at start-up.
    let Some(uri) = crate::options::text(uri) else { return };
    let Some(template) = errors.rule(uri, UriTemplate::parse(&uri.value())) else { return };
    let (bound, mut unbound): (Vec<&Parameter>, Vec<_>) = (function.parameters.iter())
        .filter(|parameter| parameter.is_advertised() && !parameter.options.is_incomplete)
        .partition(|parameter| template.variables().any(|variable| variable == parameter.name));
    for variable in
        template.variables().filter(|variable| bound.iter().all(|p| p.name != *variable))
    {
        // With a parameter to spare, the two are one mistake.
        if let Some(spare) = unbound.pop() {
            errors.add(
                uri,
                format!("`{{{variable}}}` has no parameter; did you mean `{{{}}}`?", spare.name),
            );
        } else if !has_unknown_names(function) {
            errors.add(
                uri,
                format!(
                    "`{{{variable}}}` has no parameter; add `{variable}: String` to the function"
                ),
            );
        }
    }
    for Parameter { name, name_tokens, .. } in unbound {
        errors.add(
            name_tokens,
            format!(
                "`{name}` is not in the URI; add `{{{name}}}` to it, or mark this `#[mcp(state)]`"
            ),
        );
    }
    for parameter in bound.into_iter().filter(|parameter| template.is_optional(&parameter.name)) {
        if types::optional(&parameter.ty).is_none() && parameter.options.get("default").is_none() {
            errors.add(
                &parameter.ty,
                "a URI may leave out a query parameter; use an `Option`, or give a `default`",
            );
        }
    }
}

fn confirmation_names_parameters(function: &Function, errors: &mut Errors) {
    let Some(sentence) = function.options.text("confirm") else { return };
    let names = || {
        function
            .parameters
            .iter()
            .filter(|p| p.kind == ParameterKind::Argument)
            .map(|p| p.name.as_str())
    };
    for placeholder in
        errors.rule(sentence, sentence::placeholders(&sentence.value())).unwrap_or_default()
    {
        if !names().any(|name| name == placeholder) && !has_unknown_names(function) {
            errors.add(
                sentence,
                format!(
                    "`{placeholder}` is not a parameter; {}",
                    name::suggest(&placeholder, names())
                ),
            );
        }
    }
}
