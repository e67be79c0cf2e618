//! `bench/run rebuild` writes its functions.

include!("../../../target/data/many.rs");

catalogen::main!();
