-- Appends alert events and moves the alert states, in one step and at most once each.
-- KEYS: the state hash; the streams of crowd alerts, camera alerts and follow-ups; the acknowledgement hash.
-- ARGV: the prefix of delivery marks, the streams' length, then (subject, state, event) for each change.
-- An empty event only restores a state that Redis has lost.
local rank = {ok = 0, unknown = 1, warning = 1, critical = 2}

local function append(stream, json)
  redis.call('XADD', stream, 'MAXLEN', '~', ARGV[2], '*', 'json', json)
end

local function follow_up(event, json)
  append(KEYS[4], json)
  if event.kind == 'acknowledgement' then
    local acknowledgement = {v = 1, who = event.who, time = event.time, note = event.note}
    redis.call('HSETNX', KEYS[5], event.alert_id, cjson.encode(acknowledgement))
  end
end

local function change(subject, stored, state, event, json)
  local later = not stored or state.sequence > stored.sequence
  -- A worker that has missed some history may raise an alert, but never end one that it did not know of.
  local known = math.max(rank[state.level] - 1, rank[event.previous])
  if stored and rank[stored.level] > known then
    stored.sequence = math.max(stored.sequence, state.sequence) -- so that the worker takes this state over
    redis.call('HSET', KEYS[1], subject, cjson.encode(stored))
  elseif later or rank[state.level] > rank[event.previous] then
    if not stored or stored.level ~= state.level then
      if stored and stored.sequence + 1 >= state.sequence and stored.level ~= event.previous then
        event.previous = stored.level
        json = cjson.encode(event)
      end
      local of_camera = event.zone == cjson.null and event.area == cjson.null
      append(of_camera and KEYS[3] or KEYS[2], json)
    end
    if not later then state.sequence = stored.sequence + 1 end
    redis.call('HSET', KEYS[1], subject, cjson.encode(state))
  end
end

for i = 3, #ARGV, 3 do
  local subject, state, json = ARGV[i], cjson.decode(ARGV[i + 1]), ARGV[i + 2]
  local stored = redis.call('HGET', KEYS[1], subject)
  stored = stored and cjson.decode(stored)

  if json == '' then
    if not stored or state.sequence > stored.sequence then redis.call('HSET', KEYS[1], subject, ARGV[i + 1]) end
  else
    local event = cjson.decode(json)
    if redis.call('EXISTS', ARGV[1] .. event.id) == 0 then
      if event.kind == 'change' then change(subject, stored, state, event, json) else follow_up(event, json) end
      redis.call('SET', ARGV[1] .. event.id, '', 'EX', 7 * 86400)
    end
  end
end
