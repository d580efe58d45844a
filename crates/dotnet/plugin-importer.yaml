PluginImporter:
  serializedVersion: 2
  isPreloaded: 0
  isOverridable: 0
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {}
  - first:
      Editor: Editor
    second:
      enabled: @ENABLED@
      settings:
        CPU: @CPU@
        DefaultValueInitialized: true
        OS: @OS@
  - first:
      Standalone: @PLAYER@
    second:
      enabled: @ENABLED@
      settings:
        CPU: @CPU@
