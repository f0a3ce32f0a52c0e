pub(crate) mod metric_usage;
