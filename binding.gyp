{
  "targets": [
    {
      "target_name": "heapline",
      # The script also fetches nlohmann/json if need be, so that a plain `node-gyp rebuild` works.
      "sources": ["<!@(node -p \"require('./scripts/gyp-inputs.js').sources()\")"],
      "include_dirs": [
        "src",
        "<!@(node -p \"require('./scripts/gyp-inputs.js').includes()\")",
        # A Node that links libuv and zlib as shared libraries keeps their headers here.
        "<(node_root_dir)/include",
      ],
      "defines": [
        "NAPI_VERSION=8",
        "NAPI_CPP_EXCEPTIONS",
        "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS",
        "NOMINMAX",
      ],
      # Node's majors differ in these flags. Each is taken out of its list and put into the other, so
      # that ccache can use one object for all majors.
      "cflags!": ["-O3", "-fPIC"],
      "cflags_cc!": ["-fno-exceptions", "-fno-strict-aliasing", "-std=gnu++17", "-std=gnu++20"],
      # The walker follows the chain of frames.
      "cflags": ["-O2", "-fno-omit-frame-pointer", "-fno-strict-aliasing", "-std=gnu++20"],
      "cflags_cc": ["-fPIC", "-fexceptions", "-fvisibility=hidden", "-fvisibility-inlines-hidden"],
      "xcode_settings": {
        "CLANG_CXX_LANGUAGE_STANDARD": "gnu++20",
        "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
        "GCC_SYMBOLS_PRIVATE_EXTERN": "YES",
        "MACOSX_DEPLOYMENT_TARGET": "11.0",
      },
      "msvs_settings": {
        "VCCLCompilerTool": {
          "ExceptionHandling": 1,
          "AdditionalOptions!": ["-std:c++17", "/std:c++17"],
          "AdditionalOptions": ["/std:c++20", "/utf-8"],
        },
      },
      "conditions": [
        ["OS=='win'", {"defines!": ["_HAS_EXCEPTIONS=0"]}],
        # Node unloads an addon with the last Worker that used it, but our threads live on.
        ["OS=='linux'", {"ldflags": ["-Wl,-z,nodelete"]}],
        # See CannotReport in src/binding/calls.h.
        ["OS=='linux'", {"defines": ["napi_fatal_error=heapline_cannot_report"]}],
      ],
    }
  ]
}
