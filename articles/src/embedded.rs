//! Finds embedded text in the program's own file.
//!
//! Each page of the program that is touched counts as its memory from then on, and indexing touches
//! every article. Read from the file, they take no more than those of a served catalog.

use std::fs::{self, File};
use std::path::Path;

const PROGRAM: &str = "/proc/self/exe";

/// The file, and where `text` starts in it. Only Linux tells.
pub(crate) fn locate(text: &'static str) -> Option<(File, u64)> {
    let program = fs::read_link(PROGRAM).ok()?;
    let start = text.as_ptr().addr() as u64;
    let offset_in = |mapping: &str| {
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        let [range, rights, offset, _device, _inode, path] =
            Vec::from_iter(mapping.splitn(6, ' ')).try_into().ok()?;
        let (from, to) = range.split_once('-')?;
        let distance = start.checked_sub(hex(from)?)?;
        let holds_text = start + text.len() as u64 <= hex(to)?;
        let is_as_in_file = !rights.contains('w') && Path::new(path.trim_start()) == program;
        (holds_text && is_as_in_file).then_some(hex(offset)? + distance)
    };
    let offset = fs::read_to_string("/proc/self/maps").ok()?.lines().find_map(offset_in)?;
    Some((File::open(PROGRAM).ok()?, offset))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::fs::FileExt;

    use super::*;

    #[test]
    fn only_what_the_program_holds_is_found_in_its_file() {
        let text = include_str!("embedded.rs");
        let (file, start) = locate(text).unwrap();
        let mut read = vec![0; text.len()];
        file.read_exact_at(&mut read, start).unwrap();
        assert_eq!(read, text.as_bytes());
        assert!(locate(text.to_owned().leak()).is_none());
    }
}
