//! A Kubernetes operator that archives Azure Event Hubs to Blob Storage exactly once.
//!
//! The product is the `eventhub-capture` binary. This library offers only the resource's types.

pub mod api;

mod amqp;
mod archive;
mod azure;
mod capture;
mod cli;
mod fault;
mod operator;
mod protocol;
mod sandbox;
#[cfg(test)]
mod simulation;
mod storage;
mod table;
mod throughput;
mod worker;

pub use cli::main;
