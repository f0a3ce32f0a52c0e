# Teaches Argo CD the health of an EventHubCapture and of an EventHubTable:
#
#   kubectl -n argocd patch configmap argocd-cm --patch-file health.yaml
#
# If Argo CD's own chart manages that ConfigMap, put the keys under configs.cm instead.
data:
  resource.customizations.health.eventhubcapture.dev_EventHubCapture: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to see this spec." }
    end

    local holding = {}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        holding[condition.type] = condition.reason .. ": " .. condition.message
      end
    end

    -- Suspended and DataLoss are Healthy, as any other answer would hold up a sync.
    local health, message = "Progressing", "Waiting for the operator."
    if holding.Stalled then
      health, message = "Degraded", holding.Stalled
    elseif holding.Reconciling then
      message = holding.Reconciling
    elseif holding.Ready then
      health, message = "Healthy", holding.Ready
    end
    local warnings = {
      "DataLoss", "RetentionAtRisk", "ClockSkewed", "HubListingFailing", "HubsHeldByOlder", "CapturedByAzure",
    }
    for _, warning in ipairs(warnings) do
      if holding[warning] then
        message = message .. " " .. warning .. ", " .. holding[warning]
      end
    end
    return { status = health, message = message }
  resource.customizations.health.eventhubcapture.dev_EventHubTable: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to see this spec." }
    end

    local holding = {}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        holding[condition.type] = condition.reason .. ": " .. condition.message
      end
    end

    -- Suspended and ArchiveGap are Healthy, as any other answer would hold up a sync.
    local health, message = "Progressing", "Waiting for the operator."
    if holding.Stalled then
      health, message = "Degraded", holding.Stalled
    elseif holding.Reconciling then
      message = holding.Reconciling
    elseif holding.Ready then
      health, message = "Healthy", holding.Ready
    end
    local warnings = { "ArchiveGap", "UpkeepFailing" }
    for _, warning in ipairs(warnings) do
      if holding[warning] then
        message = message .. " " .. warning .. ", " .. holding[warning]
      end
    end
    return { status = health, message = message }
