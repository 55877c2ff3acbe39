-- Appends alert events and moves the standing levels, in one step and at most once each.
-- KEYS: the state hash, the crowd stream, the camera stream.
-- ARGV: the prefix of delivery marks, the streams' length, then (field, state, event) for each change.
-- An empty event only restores a state that Redis has lost.
local rank = {ok = 0, unknown = 1, warning = 1, critical = 2}

for i = 3, #ARGV, 3 do
  local field, state, event = ARGV[i], cjson.decode(ARGV[i + 1]), ARGV[i + 2]
  local stored = redis.call('HGET', KEYS[1], field)
  stored = stored and cjson.decode(stored)
  local later = not stored or state.sequence > stored.sequence

  if event == '' then
    if later then redis.call('HSET', KEYS[1], field, ARGV[i + 1]) end
  elseif redis.call('EXISTS', ARGV[1] .. state.id) == 0 then
    local change = cjson.decode(event)
    -- A worker that has missed some history may raise an alert, but never end one that it did not know of.
    local known = math.max(rank[state.level] - 1, rank[change.previous])
    if stored and rank[stored.level] > known then
      stored.sequence = math.max(stored.sequence, state.sequence) -- so that the worker takes this state over
      redis.call('HSET', KEYS[1], field, cjson.encode(stored))
    elseif later or rank[state.level] > rank[change.previous] then
      if not stored or stored.level ~= state.level then
        if stored and stored.sequence + 1 >= state.sequence and stored.level ~= change.previous then
          change.previous = stored.level
          event = cjson.encode(change)
        end
        redis.call('XADD', change.zone == cjson.null and KEYS[3] or KEYS[2], 'MAXLEN', '~', ARGV[2], '*', 'json', event)
      end
      if not later then state.sequence = stored.sequence + 1 end
      redis.call('HSET', KEYS[1], field, cjson.encode(state))
    end
    redis.call('SET', ARGV[1] .. state.id, '', 'EX', 7 * 86400)
  end
end
