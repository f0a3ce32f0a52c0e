# Generated from charts/eventhub-capture by `make generate`. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: eventhub-capture
  namespace: "eventhub-capture"
  labels:
    app.kubernetes.io/name: eventhub-capture
    app.kubernetes.io/instance: "eventhub-capture"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/part-of: eventhub-capture
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: eventhub-capture
  namespace: "eventhub-capture"
  labels:
    app.kubernetes.io/name: eventhub-capture
    app.kubernetes.io/instance: "eventhub-capture"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/part-of: eventhub-capture
data:
  workers.json: |
    {
      "defaults": {
        "nodeSelector": {
          "kubernetes.io/os": "linux"
        },
        "podAnnotations": {
          "traffic.sidecar.istio.io/excludeInboundPorts": "8080"
        },
        "resources": {
          "limits": {
            "memory": "512Mi"
          },
          "requests": {
            "cpu": "50m",
            "memory": "256Mi"
          }
        }
      },
      "env": {
        "AZURE_CLOUD": "AzurePublic",
        "LOG_FORMAT": "text",
        "RUST_LOG": "info"
      },
      "extraCaBundle": "",
      "image": "localhost/eventhub-capture:0.1.0",
      "imagePullPolicy": "IfNotPresent",
      "imagePullSecrets": []
    }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventhub-capture
  labels:
    app.kubernetes.io/name: eventhub-capture
    app.kubernetes.io/instance: "eventhub-capture"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/part-of: eventhub-capture
rules:
  - apiGroups: [eventhubcapture.dev]
    resources: [eventhubcaptures, eventhubtables]
    verbs: [list, watch]
  - apiGroups: [eventhubcapture.dev]
    resources: [eventhubcaptures/status, eventhubtables/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  # OpenShift lets only those who may delete an object change its owner.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: eventhub-capture
  labels:
    app.kubernetes.io/name: eventhub-capture
    app.kubernetes.io/instance: "eventhub-capture"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/part-of: eventhub-capture
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: eventhub-capture
subjects:
  - kind: ServiceAccount
    name: eventhub-capture
    namespace: "eventhub-capture"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: eventhub-capture-leader
  namespace: "eventhub-capture"
  labels:
    app.kubernetes.io/name: eventhub-capture
    app.kubernetes.io/instance: "eventhub-capture"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/part-of: eventhub-capture
rules:
  # create cannot be limited to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [eventhub-capture]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: eventhub-capture-leader
  namespace: "eventhub-capture"
  labels:
    app.kubernetes.io/name: eventhub-capture
    app.kubernetes.io/instance: "eventhub-capture"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/part-of: eventhub-capture
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: eventhub-capture-leader
subjects:
  - kind: ServiceAccount
    name: eventhub-capture
    namespace: "eventhub-capture"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: eventhub-capture
  namespace: "eventhub-capture"
  labels:
    app.kubernetes.io/name: eventhub-capture
    app.kubernetes.io/instance: "eventhub-capture"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/part-of: eventhub-capture
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: eventhub-capture
      app.kubernetes.io/instance: "eventhub-capture"
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
        app.kubernetes.io/instance: eventhub-capture
        app.kubernetes.io/name: eventhub-capture
        app.kubernetes.io/part-of: eventhub-capture
        app.kubernetes.io/version: 0.1.0
      annotations:
        checksum/worker-settings: f76446012325353c8346e4e97ecac375a709556007801ed00f9c0830140d8835
        eventhubcapture.dev/worker-image: localhost/eventhub-capture:0.1.0
    spec:
      serviceAccountName: eventhub-capture
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        kubernetes.io/os: linux
      containers:
        - name: operator
          image: "localhost/eventhub-capture:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - operator
            - --worker-settings=/etc/eventhub-capture/workers.json
            - --lease-name=eventhub-capture
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: LOG_FORMAT
              value: text
            - name: RUST_LOG
              value: info
          ports:
            - name: http
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 20m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: settings
              mountPath: /etc/eventhub-capture
              readOnly: true
      volumes:
        - name: settings
          configMap:
            name: eventhub-capture
