//! The Rust in the README and the book, as doctests.

#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../book/src/macros.md")]
#[doc = include_str!("../../book/src/main.md")]
#[doc = include_str!("../../book/src/rmcp.md")]
#[doc = include_str!("../../book/src/quick-start-rust.md")]
struct Pages;
