//! Text that a regular expression matches.

use regex_syntax::hir::{Class, Hir, HirKind};

/// Nested repeats could multiply without end.
const MAX_BYTES: usize = 1000;
/// In the order in which they are tried for a class.
const PLAIN: &str = "a1A";

/// Each repeat is taken as near to `repeats` times as it allows.
pub(super) fn text(pattern: &str, repeats: usize) -> Option<String> {
    let mut text = String::new();
    write(&regex_syntax::parse(pattern).ok()?, repeats, &mut text)?;
    Some(text)
}

fn write(pattern: &Hir, repeats: usize, out: &mut String) -> Option<()> {
    match pattern.kind() {
        _ if out.len() > MAX_BYTES => return None,
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => out.push_str(str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Unicode(class)) => {
            let has =
                |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let first = class.iter().next().map(|range| range.start());
            out.push(PLAIN.chars().chain(' '..='~').find(has).or(first)?);
        }
        HirKind::Class(Class::Bytes(class)) => out.push(class.iter().next()?.start().into()),
        HirKind::Repetition(repetition) => {
            let most = repetition.max.map_or(usize::MAX, |max| max as usize);
            for _ in 0..repeats.clamp(repetition.min as usize, most).min(MAX_BYTES) {
                write(&repetition.sub, repeats, out)?;
            }
        }
        HirKind::Capture(group) => write(&group.sub, repeats, out)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| write(part, repeats, out))?,
        HirKind::Alternation(choices) => write(choices.first()?, repeats, out)?,
    }
    Some(())
}
