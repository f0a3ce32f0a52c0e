//! Black-box tests of the binary, against real servers. `make test` installs what they need.

mod archive;
mod azure;
mod check;
mod checkpoint_access;
mod cluster;
mod commands;
mod conversation;
mod demo;
mod faults;
mod generated;
mod input;
mod namespace;
mod peers;
mod pod;
mod released;
mod sandbox;
mod support;
mod switching;
mod table;
mod throughput;
