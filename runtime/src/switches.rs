//! Which tools are offered at present.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use catalogen_rules::name;

use crate::ToolError;
use crate::lock::Mutex;

#[derive(Default)]
pub(crate) struct Switches(Mutex<BTreeMap<String, Switch>>);

struct Switch {
    /// The tool's own flag, so that a call needs no lock to read it.
    is_disabled: Arc<AtomicBool>,
    /// Whether it was set while running, and so outlasts a reload.
    was_set: bool,
}

impl Switches {
    /// Takes over the flags of the tools that are about to be offered.
    pub fn connect<'a>(&self, tools: impl Iterator<Item = (&'a String, &'a Arc<AtomicBool>)>) {
        let mut switches = self.0.lock();
        let earlier = std::mem::take(&mut *switches);
        for (name, is_disabled) in tools {
            let choice = earlier.get(name).filter(|switch| switch.was_set);
            if let Some(choice) = choice {
                is_disabled.store(choice.is_disabled.load(Relaxed), Relaxed);
            }
            let switch = Switch { is_disabled: Arc::clone(is_disabled), was_set: choice.is_some() };
            switches.insert(name.clone(), switch);
        }
    }

    /// Says whether that changed anything.
    pub fn set(&self, tool: &str, is_enabled: bool) -> Result<bool, ToolError> {
        let mut switches = self.0.lock();
        let Some(switch) = switches.get_mut(tool) else {
            let advice = name::suggest(tool, switches.keys().map(String::as_str));
            return Err(ToolError::not_found(format!("There is no tool `{tool}`; {advice}")));
        };
        switch.was_set = true;
        Ok(switch.is_disabled.swap(!is_enabled, Relaxed) == is_enabled)
    }
}
