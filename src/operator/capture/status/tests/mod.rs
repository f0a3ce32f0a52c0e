mod argo;
mod health;
mod namespace;
mod progress;
