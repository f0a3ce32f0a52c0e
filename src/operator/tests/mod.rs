mod api_server;
pub(super) mod echo;
mod supervisor;
pub(super) mod values;
