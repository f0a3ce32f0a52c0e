//! Settings that `run` and the workers share.

use std::time::Duration;

use crate::protocol::MEMORY_LIMIT_ENV;
use crate::worker::table::TablePlan;
use crate::worker::{DEFAULT_MEMORY_LIMIT, Plan};

#[derive(clap::Args)]
pub(super) struct Tuning {
    /// The memory that buffers are sized to stay within
    #[arg(long, value_name = "BYTES", env = MEMORY_LIMIT_ENV, default_value_t = DEFAULT_MEMORY_LIMIT,
        value_parser = clap::value_parser!(u64).range(1..))]
    pub memory_limit: u64,
    /// How long the tokens signed with the hub's key are valid
    #[arg(long, hide = true, env = "EVENTHUB_CAPTURE_SAS_LIFETIME_SECONDS", default_value_t = 3600,
        value_parser = clap::value_parser!(u64).range(2..=86_400))]
    sas_lifetime_seconds: u64,
    /// How often Resource Manager is asked for the namespace's hubs
    #[arg(long, hide = true, env = "EVENTHUB_CAPTURE_LISTING_PERIOD_SECONDS", default_value_t = 60,
        value_parser = clap::value_parser!(u64).range(1..=86_400))]
    listing_period_seconds: u64,
    /// Commit to a table as soon as a file brings the events in hand to this number
    #[arg(long, hide = true, default_value_t = u64::MAX)]
    events_per_commit: u64,
    #[command(flatten)]
    identity: super::identity::Args,
}

impl Tuning {
    pub fn apply(&self, plan: Plan) -> Plan {
        Plan {
            memory_limit: self.memory_limit,
            token_lifetime: Duration::from_secs(self.sas_lifetime_seconds),
            listing_period: Duration::from_secs(self.listing_period_seconds),
            identity: self.identity.identity(),
            ..plan
        }
    }

    pub fn apply_to_table(&self, plan: TablePlan) -> TablePlan {
        TablePlan {
            memory_limit: self.memory_limit,
            events_per_commit: self.events_per_commit,
            identity: self.identity.identity(),
            ..plan
        }
    }
}
