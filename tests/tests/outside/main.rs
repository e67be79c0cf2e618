//! Checks against outside clients, servers and data, and builds outside the checkout.
//! `.ci/run` installs what they need and puts it on the PATH.

mod book;
mod builds;
mod bundles;
mod clients;
mod corpus;
mod gitea;
mod graphql;
mod hosts;
mod install;
mod internal;
mod mysql;
mod office;
mod openapi;
mod packages;
mod page;
mod pooler;
mod postgres;
mod published;
mod replicas;
mod rights;
mod services;
mod spreadsheets;
mod steps;
mod suite;
mod telemetry;
