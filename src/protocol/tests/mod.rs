pub(crate) mod metric_usage;
mod released;
