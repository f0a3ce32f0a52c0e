//! The chart, the operator and its workers on a real cluster. `make test-cluster` starts one.
//!
//! The tests share one installation and run side by side, each in a namespace of its own.

mod fixture;

mod capture;
mod children;
mod commands;
mod edits;
mod import;
mod lifecycle;
mod namespace;
mod pod_trouble;
mod record;
mod released;
mod scaling;
mod table;
mod table_validation;
mod upgrade;
mod validation;
mod worker_trouble;
