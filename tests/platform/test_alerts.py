"""The chart's alerts, evaluated by promtool. Each value in a series stands for one minute."""

import unittest

from tools import NAMESPACE, ROOT, Json, anchors, promtool_test, rule_groups

CAPTURE = 'capture_namespace="team",capture="telemetry"'
TABLE = 'capture_namespace="team",table="telemetry"'


def series(name: str, values: str, labels: str, pod: str, namespace: str = NAMESPACE) -> Json:
    target = f'namespace="{namespace}",pod="{pod}"'
    return {"series": f"eventhub_capture_{name}{{{target},{labels}}}", "values": values}


def condition(kind: str, values: str, reason: str = "Any", pod: str = "a") -> Json:
    labels = f'{CAPTURE},condition="{kind}",reason="{reason}"'
    return series("resource_condition", values, labels, pod)


def lag(values: str, hub: str = "orders") -> Json:
    return series("resource_hub_lag_seconds", values, f'{CAPTURE},hub="{hub}"', "a")


def of_table(name: str, values: str, labels: str = "") -> Json:
    return series(f"resource_table_{name}", values, f"{TABLE},{labels}", "a")


def table_condition(kind: str, values: str) -> Json:
    return of_table("condition", values, f'condition="{kind}",reason="Any"')


def leader(values: str, pod: str = "a", namespace: str = NAMESPACE) -> Json:
    return series("operator_leader", values, "", pod, namespace)


def expect(
    inputs: list[Json],
    firing: dict[int, list[str]],
    leaders: list[Json] | None = None,
    values: Json | None = None,
    kind: str = "EventHubCapture",
) -> None:
    """At each of these minutes, exactly these alerts fire, once each."""
    checks = [
        {
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": f"{minute}m",
            "exp_samples": [
                {"labels": f'{{alertname="{kind}{name}"}}', "value": 1} for name in names
            ],
        }
        for minute, names in firing.items()
    ]
    inputs = inputs + ([leader("1x100")] if leaders is None else leaders)
    test = {"interval": "1m", "input_series": inputs, "promql_expr_test": checks}
    promtool_test(rule_groups(values or {}), [test])


class Alerts(unittest.TestCase):
    def test_a_healthy_capture_is_quiet(self) -> None:
        others = ["Reconciling", "Stalled", "DataLoss", "RetentionAtRisk", "NotificationFailing"]
        inputs = [condition("Ready", "1x60"), *(condition(it, "0x60") for it in others)]
        expect([*inputs, lag("2x60")], {60: []})

    def test_stalled_fires_alone_and_ends_when_mended(self) -> None:
        inputs = [condition("Stalled", "1x39 0x20"), condition("Ready", "0x39 1x20")]
        expect(inputs, {4: [], 5: ["Stalled"], 39: ["Stalled"], 40: []})

    def test_a_new_reason_or_leader_does_not_restart_the_clock(self) -> None:
        inputs = [
            condition("Stalled", "1 1 stale", "OutOfMemory"),
            condition("Stalled", "_ _ 1 1 stale", "WorkerCrashing"),
            condition("Stalled", "_ _ _ _ 1x5", "OutOfMemory", pod="b"),
        ]
        expect(inputs, {5: ["Stalled"]})

    def test_a_clock_that_stays_wrong_warns(self) -> None:
        inputs = [condition("Ready", "1x60"), condition("ClockSkewed", "1x29 0x30")]
        expect(inputs, {14: [], 15: ["ClockSkewed"], 30: []})

    def test_waiting_too_long_is_not_ready(self) -> None:
        inputs = [condition("Ready", "0x60"), condition("Reconciling", "1x60")]
        expect(
            [*inputs, condition("Stalled", "0x60")], {14: [], 15: ["NotReady"], 60: ["NotReady"]}
        )

    def test_a_handover_that_does_not_end_is_stuck(self) -> None:
        inputs = [condition("Ready", "1x60"), condition("Reconciling", "1x60")]
        expect(inputs, {29: [], 30: ["RolloutStuck"]})

    def test_workers_that_are_ready_but_cannot_be_asked_are_reported(self) -> None:
        inputs = [condition("Ready", "1x60", "WorkersUnreachable")]
        expect(inputs, {14: [], 15: ["WorkersUnreachable"]})

    def test_a_lag_that_grows_or_stays_is_falling_behind(self) -> None:
        expect([lag("0+60x60")], {20: [], 21: ["FallingBehind"]})
        expect([lag("900 910 " * 15)], {14: [], 15: ["FallingBehind"], 29: ["FallingBehind"]})

    def test_catching_up_after_an_outage_is_quiet(self) -> None:
        expect([lag("40000-30x60")], {15: [], 60: []})

    def test_a_hub_that_catches_up_hides_no_other_that_falls_behind(self) -> None:
        expect([lag("40000-30x60"), lag("900x60", "logs")], {60: ["FallingBehind"]})

    def test_a_failing_listing_matters_only_with_patterns(self) -> None:
        failing = condition("HubListingFailing", "1x20")
        listed = series("resource_hubs_listed_timestamp_seconds", "0x20", CAPTURE, "a")
        expect([failing, listed], {14: [], 15: ["HubsNotListed"]})
        expect([failing], {20: []})

    def test_the_lag_that_is_allowed_can_be_set(self) -> None:
        expect([lag("900x60")], {60: []}, values={"maxLagSeconds": 1_000_000})

    def test_retention_at_risk_fires_while_suspended(self) -> None:
        inputs = [condition("Ready", "1x9", "Suspended"), condition("RetentionAtRisk", "0 1x8")]
        expect(inputs, {2: [], 3: ["RetentionAtRisk"]})

    def test_data_loss_fires_at_once_and_until_acknowledged(self) -> None:
        expect(
            [condition("DataLoss", "0 1x8 0")], {0: [], 1: ["DataLoss"], 9: ["DataLoss"], 10: []}
        )

    def test_notifications_may_fail_for_a_while(self) -> None:
        expect([condition("NotificationFailing", "1x20")], {14: [], 15: ["NotificationFailing"]})

    def test_the_operator_is_absent_if_gone_or_not_leading(self) -> None:
        expect([], {10: [], 11: ["OperatorAbsent"]}, leaders=[leader("1 stale")])
        expect([], {10: ["OperatorAbsent"]}, leaders=[leader("0x20")])
        expect([], {20: []}, leaders=[leader("1 stale"), leader("0 0 1x20", pod="b")])

    def test_another_installation_neither_raises_nor_hides_an_alert(self) -> None:
        loss = series("resource_condition", "1x20", f'{CAPTURE},condition="DataLoss"', "a", "other")
        expect([loss], {20: ["OperatorAbsent"]}, leaders=[leader("1x20", namespace="other")])

    def test_an_alert_names_its_resource_and_takes_the_users_labels(self) -> None:
        values = {"runbookUrl": "https://example.com/t", "alertLabels": {"severity": "page"}}
        alert = {
            "exp_labels": {
                "namespace": NAMESPACE,
                "capture_namespace": "team",
                "capture": "telemetry",
                "hub": "orders",
                "severity": "page",
            },
            "exp_annotations": {
                "summary": "A capture is behind its hub and not catching up.",
                "description": "team/telemetry is 15m 0s behind hub orders.",
                "runbook_url": "https://example.com/t#eventhubcapturefallingbehind",
            },
        }
        check = {
            "eval_time": "15m",
            "alertname": "EventHubCaptureFallingBehind",
            "exp_alerts": [alert],
        }
        test = {"interval": "1m", "input_series": [lag("900x20")], "alert_rule_test": [check]}
        promtool_test(rule_groups(values), [test])

    def test_each_alert_is_in_the_manual_and_links_to_its_entry(self) -> None:
        [group] = rule_groups({})["groups"]
        operations = (ROOT / "docs/operations.md").read_text()
        for rule in group["rules"]:
            page, anchor = rule["annotations"]["runbook_url"].split("#")
            self.assertIn(anchor, anchors(ROOT / page))
            delay, severity = rule.get("for", "at once"), rule["labels"]["severity"]
            self.assertRegex(operations, rf"`{rule['alert']}` \|.*\| {delay} \| {severity} \|")


class TableAlerts(unittest.TestCase):
    def expect(self, inputs: list[Json], firing: dict[int, list[str]], **values: int) -> None:
        expect(inputs, firing, values=values, kind="EventHubTable")

    def test_stalled_fires_alone_and_waiting_too_long_is_not_ready(self) -> None:
        inputs = [table_condition("Stalled", "1x19 0x40"), table_condition("Ready", "0x49 1x10")]
        self.expect(inputs, {4: [], 5: ["Stalled"], 19: ["Stalled"], 40: ["NotReady"], 50: []})

    def test_lag_warns_unless_it_is_small_or_shrinks(self) -> None:
        self.expect([of_table("lag_seconds", "2000+60x30")], {14: [], 15: ["FallingBehind"]})
        self.expect([of_table("lag_seconds", "900000-600x30")], {30: []})
        self.expect([of_table("lag_seconds", "2000x30")], {30: []}, maxTableLagSeconds=2000)

    def test_each_new_gap_warns_for_an_hour_unless_the_hub_is_compacted(self) -> None:
        missing = of_table("missing_events", "0x9 5x79 6x10")
        firing = {9: [], 10: ["ArchiveGap"], 65: ["ArchiveGap"], 75: [], 90: ["ArchiveGap"]}
        self.expect([missing, table_condition("ArchiveGap", "0x9 1x90")], firing)
        self.expect([missing, table_condition("ArchiveGap", "0x100")], {10: [], 90: []})

    def test_upkeep_warns_once_it_has_failed_for_an_hour(self) -> None:
        self.expect([table_condition("UpkeepFailing", "1x70")], {59: [], 60: ["UpkeepFailing"]})
