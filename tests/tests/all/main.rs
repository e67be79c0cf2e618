//! Every test that needs nothing but this repository. They share one binary, which links once.

mod articles;
mod auth;
mod authoring;
mod cache;
mod callers;
mod catalogs;
mod checker;
mod fairness;
mod generate;
mod handlers;
mod helpdesks;
mod http;
mod mistakes;
mod openapi;
mod questions;
mod reference;
mod requests;
mod rest;
mod search;
mod sites;
mod sqlite;
mod stdio;
mod survive;
mod watch;
mod workbooks;
mod writes;
