//! Tables: the binary loads archives, and delta-rs and a replay of the log read what it wrote.

mod archives;
mod capture;
mod commands;
mod files;
mod formats;
mod json;
mod limits;
mod listing;
mod refusals;
mod rival;
mod rows;
mod site;
mod storage;
mod upkeep;
mod writers;
