//! Writes a capture's rules into its spec's OpenAPI schema, for the API server to enforce.

use schemars::Schema;

use super::openapi::{add, add_field_rules, edit};
use super::rules::{
    ANOTHER_NAMESPACE, DEFLATE_WHAT, EXCLUDE_FROM_WHAT, FIELDS, MIN_ABOVE_MAX,
    PATTERNS_NEED_LISTING, SAME_CONTAINER, START_TIME, TWO_KINDS_OF_UNIT, TWO_RESOURCE_IDS,
    WHICH_HUBS,
};

pub(super) fn add_rules(schema: &mut Schema) {
    let mut spec = schema.as_value().clone();
    add_field_rules(&mut spec, &FIELDS);
    let moved = format!("storageAccount {}", FIELDS.why_immutable);
    edit(&mut spec, "destination", |field| {
        let rule = "has(self.storageAccount) || !has(oldSelf.storageAccount)";
        add(field, rule, &moved);
    });
    edit(&mut spec, "checkpoint", |field| {
        let rule = "has(self.storageAccount) == has(oldSelf.storageAccount)";
        add(field, rule, &moved);
    });
    edit(&mut spec, "source", |field| {
        let rule = "has(self.eventHub) != (has(self.eventHubs) && size(self.eventHubs) > 0)";
        add(field, rule, WHICH_HUBS);
        let rule = "!has(self.eventHub) || !has(self.excludeEventHubs) || size(self.excludeEventHubs) == 0";
        add(field, rule, EXCLUDE_FROM_WHAT);
        // `namespace` is a reserved word. It may be a host name, of which the ID has the first label.
        let label = "self.__namespace__.substring(0, (self.__namespace__ + '.').indexOf('.'))";
        let rule = &format!(
            "!has(self.resourceId) || (self.resourceId + '/').lowerAscii()\
            .contains('.eventhub/namespaces/' + {label}.lowerAscii() + '/')"
        );
        add(field, rule, &format!("resourceId {ANOTHER_NAMESPACE}"));
    });
    edit(&mut spec, "start", |field| {
        add(field, "(self.from == 'Time') == has(self.time)", START_TIME);
    });
    edit(&mut spec, "throughput", |field| {
        add(
            field,
            "!has(self.units) || !has(self.processingUnits)",
            TWO_KINDS_OF_UNIT,
        );
    });
    edit(&mut spec, "workers", |field| {
        add(field, "self.minReplicas <= self.maxReplicas", MIN_ABOVE_MAX);
    });
    let rule = "self.checkpoint.container != self.destination.blobContainer";
    add(&mut spec, rule, SAME_CONTAINER);
    let ours = "has(self.source.resourceId)";
    let older = "has(self.throughput) && has(self.throughput.namespaceResourceId)";
    let has_id = format!("{ours} || ({older})");
    let rule = format!("!has(self.throughput) || !has(self.throughput.autoDeflate) || {has_id}");
    add(&mut spec, &rule, DEFLATE_WHAT);
    let names_only =
        "!has(self.source.eventHubs) || self.source.eventHubs.all(it, !it.contains('*'))";
    add(
        &mut spec,
        &format!("{has_id} || {names_only}"),
        PATTERNS_NEED_LISTING,
    );
    add(
        &mut spec,
        &format!("!({ours} && {older})"),
        TWO_RESOURCE_IDS,
    );
    if let Ok(edited) = spec.try_into() {
        *schema = edited;
    }
}
