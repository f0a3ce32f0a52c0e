//! The worker against AMQP that others wrote: a hub on `rhea`, and events from Microsoft's SDKs.

mod connections;
mod flow;
mod interruptions;
mod journal;
mod refusals;
mod rhea;
mod sdks;
mod unreadable;
