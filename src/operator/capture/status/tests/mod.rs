mod argo;
mod edits;
mod health;
mod namespace;
mod problems;
mod progress;
mod record;
