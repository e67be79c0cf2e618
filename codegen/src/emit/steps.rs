//! The body of a tool with steps: a call to an internal function for each. `serve` runs the same.

use std::collections::HashMap;

use catalogen_backends::Envelope;
use catalogen_spec::identifiers::Names;
use catalogen_spec::model::{Access, Body, Field, Input, Item, Kind, Reference, Step, Steps, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use serde_json::Value;

use super::{Emitter, calls, key, names, types};

/// A parameter or a step, as the function has it.
struct Variable<'a> {
    name: Ident,
    /// `None` for a step with no result.
    ty: Option<&'a Type>,
    is_optional: bool,
    is_page: bool,
}

/// An expression for a value that is not to be moved.
enum Borrowed {
    Place(TokenStream),
    Reference(TokenStream),
}

impl Borrowed {
    /// What a field or a method can follow.
    fn receiver(&self) -> &TokenStream {
        let (Self::Place(tokens) | Self::Reference(tokens)) = self;
        tokens
    }

    fn reference(&self) -> TokenStream {
        match self {
            Self::Place(place) => quote!(&#place),
            Self::Reference(reference) => reference.clone(),
        }
    }
}

struct Writer<'a> {
    emitter: &'a Emitter<'a>,
    variables: HashMap<&'a str, Variable<'a>>,
}

impl Emitter<'_> {
    /// The function's result type and its statements. It owns its `parameters`.
    pub(super) fn steps(
        &self,
        tool: &Item,
        steps: &Steps,
        parameters: &[Ident],
    ) -> (TokenStream, TokenStream) {
        let writer = Writer::new(self, tool, steps, parameters);
        let mut statements = TokenStream::new();
        for (index, stage) in steps.stages.iter().enumerate() {
            let mut arguments = Vec::from_iter(stage.iter().map(|step| writer.arguments(step)));
            if let Some(sentence) =
                steps.confirm.as_ref().filter(|_| index + 1 == steps.stages.len())
            {
                let sentence = names::string(sentence);
                let parts = writer.parts(&steps.quoted);
                let bound = match arguments[0]
                    .as_mut()
                    .map(|given| std::mem::replace(given, quote!(arguments)))
                {
                    Some(given) => {
                        statements.extend(quote!(let arguments = #given;));
                        quote!(&arguments)
                    }
                    None => quote!(&()),
                };
                statements
                    .extend(quote!(steps::confirm(context, #sentence, #parts, #bound).await?;));
            }
            statements.extend(writer.stage(stage, &arguments, steps));
        }
        let Some(returns) = &tool.returns else { return (quote!(()), quote!(#statements Ok(()))) };
        let result =
            calls::operation("RESULT", Some(returns), &steps.assembly, "steps", "Assembly", None);
        let parts = writer.parts(&steps.shown);
        let ty = types::returned(returns);
        (quote!(Encoded<#ty>), quote!(#result #statements Ok(RESULT.assemble(#parts)?)))
    }
}

impl<'a> Writer<'a> {
    fn new(
        emitter: &'a Emitter<'a>,
        tool: &'a Item,
        steps: &'a Steps,
        parameters: &[Ident],
    ) -> Self {
        let mut free = names::for_variables();
        let mut variables = HashMap::new();
        for (param, name) in tool.params.iter().zip(parameters) {
            free.reserve(name.to_string().trim_start_matches("r#"));
            let is_optional = param.may_be_absent();
            let variable =
                Variable { name: name.clone(), ty: Some(&param.ty), is_optional, is_page: false };
            variables.insert(param.name.as_str(), variable);
        }
        for step in steps.all() {
            let returns = emitter.catalog.callee(step).returns.as_ref();
            let variable = Variable {
                name: names::snake(&mut free, &step.name),
                ty: returns.map(|returns| &returns.ty),
                is_optional: false,
                is_page: returns.is_some_and(|returns| returns.envelope == Envelope::Paged),
            };
            variables.insert(step.name.as_str(), variable);
        }
        Self { emitter, variables }
    }

    fn stage(
        &self,
        stage: &[Step],
        arguments: &[Option<TokenStream>],
        steps: &Steps,
    ) -> TokenStream {
        let call = |(step, arguments): (&Step, &Option<TokenStream>)| {
            let name = &step.name;
            let function = &self.emitter.functions[step.tool.as_str()];
            quote!(steps::run(#name, internal::#function(sources, context, #arguments)))
        };
        let binding = |step: &Step| {
            let is_used = steps.quoted.iter().chain(&steps.shown).any(|name| *name == step.name)
                || steps.all().any(|later| later.roots().contains(&step.name.as_str()));
            is_used.then(|| self.variables[step.name.as_str()].name.clone())
        };
        let calls = Vec::from_iter(stage.iter().zip(arguments).map(call));
        let value = match &calls[..] {
            [only] => quote!(#only.await?),
            _ => quote!(catalogen::try_join!(#(#calls),*)?),
        };
        match &Vec::from_iter(stage.iter().map(binding))[..] {
            all if all.iter().all(Option::is_none) => quote!(#value;),
            [only] => quote!(let #only = #value;),
            all => {
                let patterns =
                    all.iter().map(|name| name.as_ref().map_or(quote!(_), |name| quote!(#name)));
                quote!(let (#(#patterns),*) = #value;)
            }
        }
    }

    fn parts(&self, names: &[String]) -> TokenStream {
        let part = |name: &String| {
            let Variable { name: variable, is_page, .. } = &self.variables[name.as_str()];
            let constructor = names::ident(if *is_page { "page" } else { "of" });
            quote!(steps::Part::#constructor(#name, &#variable))
        };
        let parts = names.iter().map(part);
        quote!(&[#(#parts),*])
    }

    /// `None` if the step's tool takes none.
    fn arguments(&self, step: &Step) -> Option<TokenStream> {
        let tool = self.emitter.catalog.callee(step);
        let ty = self.emitter.argument_types.get(&key(tool))?;
        let params = tool.params.iter().zip(names::of_parameters(tool, Names::default()));
        let fields = params.filter(|(param, _)| param.from.is_none()).map(|(param, field)| {
            let input = step.arguments.iter().find(|(name, _)| *name == param.name);
            let value = input.map_or(quote!(None), |(_, input)| self.argument(input, param, step));
            names::field_value(&field, &value)
        });
        Some(quote!(#ty { #(#fields),* }))
    }

    fn argument(&self, input: &Input, param: &Field, step: &Step) -> TokenStream {
        let step = &step.name;
        let converted = |value: TokenStream| quote!(steps::convert(#value, #step)?);
        let value = match (input, &param.ty.kind) {
            (Input::Reference(reference), _) => {
                let found = self.find(reference);
                // An optional field may be in a box.
                let is_same = (!reference.may_be_absent || reference.path.is_empty())
                    && types::owned(&reference.ty).to_string()
                        == types::owned(&param.ty).to_string();
                let value = if is_same {
                    self.copy(&found, reference)
                } else {
                    converted(found.reference())
                };
                if reference.may_be_absent {
                    return value;
                }
                value
            }
            (Input::Constant(text @ Value::String(_)), Kind::String) => {
                let text = names::json(text);
                quote!(#text.to_owned())
            }
            (
                Input::Constant(value @ (Value::Number(_) | Value::Bool(_))),
                Kind::Integer | Kind::Boolean,
            ) => names::json(value),
            (Input::Text(parts), Kind::String) => self.text(parts),
            _ => {
                let json = self.json(input);
                converted(quote!(&catalogen::json!(#json)))
            }
        };
        if param.is_optional || param.default.is_some() { quote!(Some(#value)) } else { value }
    }

    /// An owned value of the reference's own type.
    fn copy(&self, found: &Borrowed, reference: &Reference) -> TokenStream {
        let types = &self.emitter.catalog.types;
        let is_copy = match &reference.ty.kind {
            Kind::Integer | Kind::Number | Kind::Boolean | Kind::Date => true,
            Kind::Named(name) => matches!(types[name].body, Body::Enum(_)),
            _ => false,
        };
        let receiver = found.receiver();
        match (found, &reference.ty.kind) {
            (Borrowed::Place(place), _) if is_copy => place.clone(),
            (Borrowed::Reference(reference), _) if is_copy => quote!(*#reference),
            // A field may have it in a box.
            (_, Kind::Named(name)) if !reference.path.is_empty() => {
                let ty = names::ident(name);
                let value = found.reference();
                quote!(#ty::clone(#value))
            }
            _ => quote!(#receiver.clone()),
        }
    }

    fn find(&self, reference: &Reference) -> Borrowed {
        let types = &self.emitter.catalog.types;
        let Variable { name, ty, is_optional, is_page } = &self.variables[reference.root.as_str()];
        let text = &reference.text;
        let present =
            |option: TokenStream| Borrowed::Reference(quote!(steps::present(#option, #text)?));
        let mut found = match () {
            () if *is_page && reference.needs_whole_list() => {
                Borrowed::Reference(quote!(#name.whole()?))
            }
            () if *is_page => Borrowed::Place(quote!(#name.result)),
            () if *is_optional && !reference.may_be_absent => present(quote!(#name.as_ref())),
            () => Borrowed::Place(quote!(#name)),
        };
        let mut ty = ty.expect("a reference is to a step with a result");
        for (index, step) in reference.path.iter().enumerate() {
            let access = Access::of(ty, step, types).expect("`check` has followed each path");
            let receiver = found.receiver();
            let is_wrapped = !std::ptr::eq(ty.plain(types), ty);
            let receiver = if is_wrapped { quote!(#receiver.0) } else { receiver.clone() };
            found = match access {
                Access::Item(Some(0), _) => present(quote!(#receiver.first())),
                Access::Item(None, _) => present(quote!(#receiver.last())),
                Access::Item(Some(position), _) => {
                    let position = names::count(position);
                    present(quote!(#receiver.get(#position)))
                }
                Access::Entry(_) => present(quote!(#receiver.get(#step))),
                Access::Field(field) => {
                    let name = types::field_name(ty.fields(types).unwrap_or_default(), field);
                    let is_passed_on = reference.may_be_absent && index + 1 == reference.path.len();
                    match field.is_optional && !is_passed_on {
                        true => present(quote!(#receiver.#name.as_ref())),
                        false => Borrowed::Place(quote!(#receiver.#name)),
                    }
                }
            };
            ty = access.ty();
        }
        if reference.needs_items {
            let list = found.reference();
            return Borrowed::Reference(quote!(steps::not_empty(#list, #text)?));
        }
        found
    }

    fn text(&self, parts: &[Input]) -> TokenStream {
        let mut template = String::new();
        let mut values = Vec::new();
        for part in parts {
            if let Input::Reference(reference) = part {
                let value = self.find(reference).reference();
                template += "{}";
                values.push(quote!(steps::text(#value)));
            } else if let Input::Constant(Value::String(text)) = part {
                template += &text.replace('{', "{{").replace('}', "}}");
            }
        }
        if values.is_empty() {
            let text = names::string(&template.replace("{{", "{").replace("}}", "}"));
            return quote!(#text.to_owned());
        }
        if template == "{}" {
            return values.remove(0);
        }
        let template = names::string(&template);
        quote!(format!(#template, #(#values),*))
    }

    /// As it stands within `json!`.
    fn json(&self, input: &Input) -> TokenStream {
        match input {
            Input::Constant(value) => names::json(value),
            Input::Reference(reference) => self.find(reference).receiver().clone(),
            Input::Text(parts) => self.text(parts),
            Input::List(items) => {
                let items = items.iter().map(|item| self.json(item));
                quote!([#(#items),*])
            }
            Input::Object(members) => {
                let names = members.iter().map(|(name, _)| name);
                let values = members.iter().map(|(_, value)| self.json(value));
                quote!({ #(#names: #values),* })
            }
        }
    }
}
