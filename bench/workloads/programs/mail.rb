# SPDX-License-Identifier: MIT
# Writes messages, sorts them into threads, and renders each thread.
random = Random.new(1)
messages = Array.new(ARGV[0].to_i) do |number|
  { thread: random.rand(20_000), to: Array.new(5) { random.rand(999) },
    body: "line #{number}\n" * (5 + random.rand(60)) }
end
pages = messages.group_by { |message| message[:thread] }.map do |_, thread|
  thread.map { |message| message[:to].join(', ') + message[:body].upcase }.join
end
puts pages.sum(&:size)
