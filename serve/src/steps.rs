//! Runs a tool's steps. The generator's `steps` writes the same as Rust.

use std::collections::HashMap;
use std::sync::Arc;

use catalogen::backends::steps::{self, Assembly, Part};
use catalogen::{Arguments, Context, Guard, Handler, ToolError};
use catalogen_backends::{Capped, Encoded, Envelope, Operation, Page, Trimmed};
use catalogen_spec::model::{Input, Item, Reference, Step, Steps, Types};
use futures_util::future::try_join_all;
use serde_json::{Map, Value};

use crate::inputs::Reader;

/// A tool, as a step calls it.
pub(crate) struct Callee {
    pub guard: Guard,
    pub handler: Handler<Encoded>,
    pub envelope: Envelope,
    pub writes: bool,
}

/// An argument, or a step's result.
enum Known {
    Whole(Value),
    Page(Page<Value>),
}

/// All that references can name so far.
struct Scope<'a>(HashMap<&'a str, Known>);

pub(crate) struct Runner {
    stages: Vec<Vec<(Step, Arc<Callee>)>>,
    confirm: Option<String>,
    quoted: Vec<String>,
    shown: Vec<String>,
    result: Operation<Assembly>,
    params: Vec<String>,
    reader: Reader,
}

impl Runner {
    pub fn new(
        tool: &Item,
        steps: &Steps,
        callees: &HashMap<String, Arc<Callee>>,
        types: &Arc<Types>,
    ) -> Self {
        let bind = |step: &Step| (step.clone(), Arc::clone(&callees[&step.tool]));
        let shape = tool.returns.as_ref().map(|returns| returns.shape(types));
        Self {
            stages: steps.stages.iter().map(|stage| stage.iter().map(bind).collect()).collect(),
            confirm: steps.confirm.clone(),
            quoted: steps.quoted.clone(),
            shown: steps.shown.clone(),
            result: Operation::untyped(steps.assembly.clone(), shape),
            params: tool.params.iter().map(|param| param.name.clone()).collect(),
            reader: Reader::new(tool, Arc::clone(types)),
        }
    }

    pub async fn run(
        &self,
        arguments: &Arguments,
        context: &Context,
    ) -> Result<Encoded, ToolError> {
        let inputs = self.reader.inputs(arguments)?.into_iter().map(|input| Known::Whole(input.0));
        let mut scope = Scope(self.params.iter().map(String::as_str).zip(inputs).collect());
        for (index, stage) in self.stages.iter().enumerate() {
            let arguments = stage.iter().map(|(step, _)| scope.object(&step.arguments));
            let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
            if let Some(sentence) = self.confirm.as_ref().filter(|_| index + 1 == self.stages.len())
            {
                steps::confirm(context, sentence, &scope.parts(&self.quoted), &arguments).await?;
            }
            let calls = stage.iter().zip(&arguments);
            let calls = calls
                .map(|((step, callee), given)| steps::run(&step.name, callee.call(given, context)));
            let results = try_join_all(Vec::from_iter(calls)).await?;
            scope.0.extend(stage.iter().map(|(step, _)| step.name.as_str()).zip(results));
        }
        Ok(self.result.assemble(&scope.parts(&self.shown))?)
    }
}

impl Callee {
    async fn call(&self, given: &Value, context: &Context) -> Result<Known, ToolError> {
        let arguments = self.guard.admit(context, given)?;
        let json = self.handler.call(arguments, context.clone()).await?.into_json();
        if self.writes {
            context.note_write();
        }
        Ok(match self.envelope {
            Envelope::None => Known::Whole(Encoded::new(json).decode()?),
            Envelope::Capped => Known::Whole(Encoded::<Capped<_>>::new(json).decode()?.whole()?),
            Envelope::Trimmed => Known::Whole(Encoded::<Trimmed<_>>::new(json).decode()?.whole()?),
            Envelope::Paged => Known::Page(Encoded::new(json).decode()?),
        })
    }
}

impl Scope<'_> {
    fn parts<'a>(&'a self, names: &'a [String]) -> Vec<Part<'a>> {
        let part = |name: &'a String| match &self.0[name.as_str()] {
            Known::Whole(value) => Part::of(name, value),
            Known::Page(page) => Part::page(name, page),
        };
        names.iter().map(part).collect()
    }

    fn object(&self, members: &[(String, Input)]) -> Result<Value, ToolError> {
        let mut object = Map::new();
        for (name, input) in members {
            let value = self.value(input)?;
            if !value.is_null() || matches!(input, Input::Constant(_)) {
                object.insert(name.clone(), value);
            }
        }
        Ok(object.into())
    }

    fn value(&self, input: &Input) -> Result<Value, ToolError> {
        match input {
            Input::Constant(value) => Ok(value.clone()),
            Input::Reference(reference) => self.find(reference).cloned(),
            Input::Text(parts) => {
                let texts = parts.iter().map(|part| Ok(steps::text(&self.value(part)?)));
                texts.collect::<Result<String, _>>().map(Value::String)
            }
            Input::List(items) => items.iter().map(|item| self.value(item)).collect(),
            Input::Object(members) => self.object(members),
        }
    }

    fn find(&self, reference: &Reference) -> Result<&Value, ToolError> {
        let mut value = match &self.0[reference.root.as_str()] {
            Known::Whole(value) => value,
            Known::Page(page) if reference.needs_whole_list() => page.whole()?,
            Known::Page(page) => &page.result,
        };
        for (index, name) in reference.path.iter().enumerate() {
            let inner = match (value.as_array(), name.parse::<usize>()) {
                (Some(items), Ok(position)) => items.get(position),
                (Some(items), Err(_)) => items.last(),
                (None, _) => value.get(name),
            };
            if reference.may_be_absent && index + 1 == reference.path.len() {
                return Ok(inner.unwrap_or(&Value::Null));
            }
            value = steps::present(inner.filter(|inner| !inner.is_null()), &reference.text)?;
        }
        if reference.needs_items {
            steps::not_empty(value, &reference.text)?;
        }
        Ok(value)
    }
}
