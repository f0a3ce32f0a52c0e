//! Each event is archived once, or reported lost, whatever fails.

mod checkpoints;
mod clocks;
mod connections;
mod crashes;
mod hub_changes;
mod links;
mod loss;
mod lost_checkpoints;
mod memory;
mod quiet;
mod storage;
mod story;
mod uploads;
