-- The rules of one stream, run inside Redis so that each request is atomic. memory_log.c has the same
-- rules, and tests/cluster/log holds both to them.
--
-- A stream is one hash, so that an eviction or a move takes its fence and its frames together. Its
-- fields are those read below, and each frame under its number. The channel of the same name carries
-- "MARK NUMBER FRAME", or just "MARK NUMBER" to have readers come and look.
--
-- Lua's numbers have 53 bits, so marks and epochs stay text. Epochs have 20 digits, and so sort.

local SPARE_FRAMES, PUBLISHED_BYTES, PIECE_BYTES, PIECE_FRAMES = 64, 262144, 1048576, 1000
local MARK_SECONDS, ANY_MARK, NO_EPOCH = '86400', '18446744073709551615', '00000000000000000000'
local FENCED, ACCEPTED = 0, 1

local call, key = redis.call, KEYS[1]
local fresh_mark, request, own_incarnation, own_epoch = ARGV[1], ARGV[2], ARGV[3], ARGV[4]

-- A restart or a failover can lose just the latest writes. Both change the replication id. It is read
-- each time, because a connection outlives a failover and back.
local info = call('INFO', 'replication')
if not string.find(info, 'role:master', 1, true) then
  return redis.error_reply('READONLY it is a replica; name its master')
end
local _, before_run = string.find(info, 'master_replid:', 1, true)
local run = string.sub(info, before_run + 1, before_run + 40)

local kept_run, mark, incarnation, epoch, tail, keyframe, oldest =
  unpack(call('HMGET', key, 'run', 'mark', 'incarnation', 'epoch', 'tail', 'keyframe', 'oldest'))
tail, keyframe = tonumber(tail), tonumber(keyframe)

if kept_run ~= run or (request == 'take' and tail > 0 and keyframe == 0 and own_epoch >= epoch) then
  incarnation = kept_run == run and incarnation or own_incarnation
  mark, epoch, tail, keyframe = fresh_mark, NO_EPOCH, 0, 0
  call('UNLINK', key)
  call('HSET', key, 'run', run, 'mark', mark, 'incarnation', incarnation, 'epoch', epoch, 'tail', '0',
       'keyframe', '0')
  call('EXPIRE', key, MARK_SECONDS)
  call('SPUBLISH', key, mark .. ' 0')
end

-- Gives a verdict, or the mark of a void stream.
if request == 'append' then
  local digits, completes, opens, is_layout, frame = ARGV[5], ARGV[6], ARGV[7], ARGV[8], ARGV[9]
  local number = tonumber(digits)
  if tail == 0 then
    if opens ~= mark and opens ~= ANY_MARK then
      return mark
    elseif own_epoch < epoch then
      return FENCED
    end
    oldest = digits
    call('HSET', key, 'incarnation', own_incarnation, 'oldest', oldest)
    call('PERSIST', key)
  elseif incarnation ~= own_incarnation then
    return FENCED
  elseif own_epoch == epoch and number <= tail then
    return ACCEPTED
  elseif number ~= tail + 1 or (own_epoch ~= epoch and not (is_layout == '1' and own_epoch > epoch)) then
    return FENCED
  end

  call('HSET', key, 'epoch', own_epoch, 'tail', digits, digits, frame)
  if completes ~= '0' then
    keyframe = tonumber(completes)
    local first_kept = math.max(tonumber(oldest), math.min(keyframe - SPARE_FRAMES, number))
    call('HSET', key, 'keyframe', completes, 'oldest', string.format('%d', first_kept))
    for first = tonumber(oldest), first_kept - 1, PIECE_FRAMES do
      local dropped = {}
      for each = first, math.min(first + PIECE_FRAMES, first_kept) - 1 do
        dropped[#dropped + 1] = string.format('%d', each)
      end
      call('HDEL', key, unpack(dropped))
    end
  end
  -- Redis hangs up on a subscriber for whom it holds too much, so readers fetch large frames.
  if keyframe > 0 and #frame <= PUBLISHED_BYTES then
    call('SPUBLISH', key, mark .. ' ' .. digits .. ' ' .. frame)
  elseif keyframe > 0 then
    call('SPUBLISH', key, mark .. ' ' .. digits)
  end
  return ACCEPTED
end

if request == 'peek' then
  return keyframe > 0 and tail or 0
end

if request == 'remove' then
  if epoch <= own_epoch and incarnation == own_incarnation then
    call('SPUBLISH', key, '0 0')
    call('UNLINK', key)
  end
  return ACCEPTED
end

if request == 'take' then
  if own_epoch < epoch then
    return FENCED
  end
  call('HSET', key, 'epoch', own_epoch)
end

-- That and 'read' give the mark and the tail. If frames are shown, they go on with whether the reader
-- restarts, the number of the first frame, and a piece's worth of frames.
if keyframe == 0 then
  return { mark, tail }
end
local known_mark, first = ARGV[5], tonumber(ARGV[6])
local restarts = known_mark ~= mark or first < tonumber(oldest)
if restarts then
  first = math.max(keyframe, tonumber(oldest))
end
local reply, bytes = { mark, tail, restarts and 1 or 0, first }, 0
for number = first, math.min(tail, first + PIECE_FRAMES - 1) do
  reply[#reply + 1] = call('HGET', key, string.format('%d', number))
  bytes = bytes + #reply[#reply]
  if bytes >= PIECE_BYTES then
    break
  end
end
return reply
