//! The table's rules, for where there is no API server.

use super::spec::EventHubTableSpec;
use crate::api::validate::InvalidSpec;

pub(crate) fn validate_table(_spec: &EventHubTableSpec) -> Result<(), InvalidSpec> {
    Ok(())
}
