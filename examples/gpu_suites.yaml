# The problems behind the GPU figures in docs/method.md.
version: 1

# From launch-bound to bandwidth-bound: the problems of fixtures/noise.
noise:
  - &forward {
      length: [256, 4096, 256x256, 64x64x64, 200x200x200],
      precision: [single, double],
      direction: forward,
      real: false,
      inplace: false,
    }
  - { <<: *forward, length: 4096, batch: 2000 }
  - { <<: *forward, length: 1000, batch: 10000 }
  - { <<: *forward, length: 8191, batch: 500 }
  - { <<: *forward, length: 65536, batch: 100 }
  - { <<: *forward, length: [1048576, 1024x1024], batch: 8 }
  - { <<: *forward, length: 2048x2048, batch: 2 }

# A small batch, from sizes where its launches cost the most to sizes where they vanish.
planning:
  - { <<: *forward, length: { from: 16384, to: 16777216, times: 4 }, batch: 4 }
