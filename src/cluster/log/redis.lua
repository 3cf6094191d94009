-- The log's rules, run inside Redis so that each request is atomic. routing.c and memory_log.c have
-- the same rules, and tests/cluster/log holds both to them. Redis does not undo a script that fails halfway,
-- so everything is checked before anything is written.
--
-- Keys, after "throng:<incarnation>:":  f:<address> frames, i:<address> inbox,
-- s:<address> epoch and positions, owners, and floor, where mirrors' inboxes begin.

local VERSION = '2'
local EVENT, INPUT, SYSTEM, RETURNED, HANDOFF, DIRECT = 0, 1, 2, 3, 4, 5
local DIRECTOR, HOME, FIRST_MIRROR, NOBODY = 0, 1, 2 ^ 31, string.rep('\0', 8)
local FIRST_EVENT, LAST_EVENT, STRANDED, DIRECTORY = 1, 4, 26, struct.pack('<I8', 1)
local INBOX_BYTES, SPARE_FRAMES, DIRECT_BATCHES = 16 * 1048576, 64, 1024
local OWNERS_A_CALL = 1000 -- Lua's unpack gives at most 8,000.

local request, incarnation = ARGV[1], ARGV[2]
local world = redis.call('HMGET', 'throng:world', 'run', 'incarnation', 'promotion', 'version')

-- A restart or failover can lose just the tail, and roll epochs back. So it counts as losing all.
if request == 'hello' then
  local info = redis.call('INFO', 'server', 'replication')
  local run = string.match(info, 'run_id:(%w+)')
  -- A server that fails over and back keeps its run. This changes then, and later returns to zeros.
  local promotion = string.match(info, 'master_replid2:(%w+)')
  if world[1] == run and (world[3] == promotion or string.match(promotion, '^0+$')) then
    return world[4] == VERSION and world[2] or
           redis.error_reply('UNFIT another release of Throng wrote this log; stop that cleanly, ' ..
                             'and start the director with --from-save')
  end
  for _, key in ipairs(world[2] and redis.call('KEYS', 'throng:' .. world[2] .. ':*') or {}) do
    redis.call('UNLINK', key)
  end
  redis.call('HSET', 'throng:world', 'version', VERSION, 'run', run, 'promotion', promotion,
             'incarnation', incarnation)
  return incarnation
end
if world[2] ~= incarnation then
  return redis.error_reply('LOST the world has begun again')
end

local prefix = 'throng:' .. incarnation .. ':'
local owners_key, floor_key = prefix .. 'owners', prefix .. 'floor'

local function whole(number)
  return string.format('%.0f', number)
end

local function key(kind, address)
  return prefix .. kind .. ':' .. whole(address)
end

local streams = {}
local function stream(address)
  if not streams[address] then
    local kept = redis.call('HMGET', key('s', address), 'epoch', 'tail', 'keyframe', 'read', 'end', 'closed')
    kept[5] = kept[5] or (address >= FIRST_MIRROR and redis.call('HGET', floor_key, 'end'))
    streams[address] = {
      address = address, epoch = tonumber(kept[1] or 0), tail = tonumber(kept[2] or 0),
      keyframe = tonumber(kept[3] or 0), read = tonumber(kept[4] or 0), last = tonumber(kept[5] or 0),
      closed = kept[6], arriving = {},
    }
  end
  return streams[address]
end

-- Routing ---------------------------------------------------------------------------------------

local function each_message(batch, visit)
  local at = 1
  while at <= #batch do
    local size, route = struct.unpack('<I4B', batch, at)
    visit(string.sub(batch, at, at + size - 1), route)
    at = at + math.max(size, 1)
  end
end

local function address_of(message)
  return (struct.unpack('<I4', message, 6))
end

local function deliver(to, message)
  to.arriving[#to.arriving + 1] = message
  to.last = to.last + #message
end

local function route_to_entity(message, route, owner, already_accepted)
  owner = owner and stream(tonumber(owner))
  if owner and (already_accepted or route > INPUT or owner.last - owner.read < INBOX_BYTES) then
    return deliver(owner, message)
  end
  local to, from, kind = string.sub(message, 6, 13), string.sub(message, 14, 21), string.byte(message, 22)
  if (route == EVENT or route == SYSTEM) and from ~= NOBODY then
    local back = string.sub(message, 1, 4) .. string.char(RETURNED) .. from .. to .. string.sub(message, 22)
    route_to_entity(back, RETURNED, redis.call('HGET', owners_key, from), false)
  elseif route == RETURNED and kind >= FIRST_EVENT and kind <= LAST_EVENT then
    local stranded = struct.pack('<I4Bc8c8B', 22 + #message, SYSTEM, DIRECTORY, NOBODY, STRANDED) .. message
    route_to_entity(stranded, SYSTEM, redis.call('HGET', owners_key, DIRECTORY), false)
  end
end

-- A call to Redis costs more than all else that a message needs, so owners are fetched together.
local function route_all(batch)
  local messages, routes, ids = {}, {}, {}
  each_message(batch, function(message, route)
    local index = #messages + 1
    messages[index], routes[index], ids[index] = message, route, string.sub(message, 6, 13)
  end)
  for first = 1, #messages, OWNERS_A_CALL do
    local last = math.min(first + OWNERS_A_CALL - 1, #messages)
    local owners = redis.call('HMGET', owners_key, unpack(ids, first, last))
    for index = first, last do
      local message, route = messages[index], routes[index]
      if route == DIRECT then
        deliver(stream(address_of(message)), message)
      elseif route ~= HANDOFF then
        route_to_entity(message, route, owners[index - first + 1], false)
      end
    end
  end
end

local function write_batches()
  for address, to in pairs(streams) do
    if #to.arriving > 0 then
      local inbox = key('i', address)
      redis.call('XADD', inbox, whole(to.last) .. '-0', 'm', table.concat(to.arriving))
      redis.call('HSET', key('s', address), 'end', whole(to.last))
      if address == DIRECTOR or address >= FIRST_MIRROR then
        redis.call('XTRIM', inbox, 'MAXLEN', DIRECT_BATCHES)
      end
    end
  end
end

local function each_id(ids, visit)
  for at = 1, #ids, 8 do
    visit(string.sub(ids, at, at + 7))
  end
end

local function route_entry(writer, spawned, destroyed, messages)
  local departed = {}
  each_id(spawned, function(id)
    redis.call('HSET', owners_key, id, whole(writer.address))
  end)
  each_id(destroyed, function(id)
    redis.call('HDEL', owners_key, id)
    departed[id] = true
  end)
  each_message(messages, function(message, route)
    if route == HANDOFF then
      local to = stream(address_of(message))
      to = (to.epoch == 0 or to.closed) and stream(HOME) or to
      deliver(to, message)
      each_id(string.sub(message, 27, 26 + 8 * struct.unpack('<I4', message, 23)), function(id)
        redis.call('HSET', owners_key, id, whole(to.address))
        departed[id] = true
      end)
    end
  end)
  for _, batch in ipairs(next(departed) and redis.call('XRANGE', key('i', writer.address), '-', '+') or {}) do
    each_message(batch[2][2], function(message, route)
      local to = string.sub(message, 6, 13)
      if route < HANDOFF and departed[to] then
        route_to_entity(message, route, redis.call('HGET', owners_key, to), true)
      end
    end)
  end
  route_all(messages)
end

-- Requests --------------------------------------------------------------------------------------

local function set_epochs(epochs)
  for at = 1, #epochs, 8 do
    local address, epoch = struct.unpack('<I4I4', epochs, at)
    if epoch > 0 then
      redis.call('HSET', key('s', address), 'epoch', whole(epoch))
    else
      -- A mirror that was given up for dead may still be reading, so its position must not fall.
      if address >= FIRST_MIRROR then
        local floor = tonumber(redis.call('HGET', floor_key, 'end') or 0)
        redis.call('HSET', floor_key, 'end', whole(math.max(floor, stream(address).last)))
      end
      redis.call('UNLINK', key('i', address), key('f', address), key('s', address))
    end
  end
end

local function append(address, epoch, number, keyframe, read, close, frame, spawned, destroyed, messages, epochs)
  local writer = stream(address)
  if epoch == writer.epoch and number <= writer.tail then
    return writer.closed and 'closed' or 'accepted'
  end
  local takes_over = address == DIRECTOR and epoch > writer.epoch
  if (epoch ~= writer.epoch and not takes_over) or number ~= writer.tail + 1 then
    return 'fenced'
  end

  keyframe = keyframe > 0 and keyframe or writer.keyframe
  writer.read = read
  redis.call('XADD', key('f', address), 'MINID', whole(math.max(keyframe - SPARE_FRAMES, 0)),
             whole(number) .. '-0', 'f', frame)
  redis.call('XTRIM', key('i', address), 'MINID', whole(read + 1))
  redis.call('HSET', key('s', address), 'epoch', whole(epoch), 'tail', whole(number),
             'keyframe', whole(keyframe), 'read', whole(read))
  set_epochs(epochs)
  route_entry(writer, spawned, destroyed, messages)
  write_batches()
  if close and writer.read == writer.last then
    writer.closed = true
    redis.call('HSET', key('s', address), 'closed', 1)
  end
  return writer.closed and 'closed' or 'accepted'
end

local function cut(addresses)
  local parts = {}
  for at = 1, #addresses, 4 do
    local address = struct.unpack('<I4', addresses, at)
    local from = stream(address)
    local size = address == DIRECTOR and 0 or from.last - from.read
    parts[#parts + 1] = struct.pack('<I4I8I4', address, from.tail, size)
    for _, batch in ipairs(size > 0 and redis.call('XRANGE', key('i', address), '-', '+') or {}) do
      parts[#parts + 1] = batch[2][2]
    end
  end
  return table.concat(parts)
end

if request == 'append' then
  return append(tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6]),
                tonumber(ARGV[7]), ARGV[8] == '1', ARGV[9], ARGV[10], ARGV[11], ARGV[12], ARGV[13])
elseif request == 'send' then
  route_all(ARGV[3])
  write_batches()
  return 'sent'
elseif request == 'cut' then
  return { tonumber(ARGV[3]), cut(ARGV[4]) }
elseif request == 'catch-up' then
  local address = tonumber(ARGV[3])
  local from = stream(address)
  return { address, from.tail, redis.call('XRANGE', key('f', address), whole(from.keyframe), '+') }
end
return stream(tonumber(ARGV[3])).last -- 'inbox-end'
