//! From a description of an existing system to the text of a catalog.

pub mod openapi;
mod prose;
pub mod sql;
pub mod yaml_writer;
