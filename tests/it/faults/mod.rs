//! Each event is archived once, or reported lost, whatever fails.

mod checkpoints;
mod connections;
mod crashes;
mod hub_changes;
mod links;
mod loss;
mod storage;
