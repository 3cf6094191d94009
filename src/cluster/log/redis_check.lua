-- Refuses a user for whom redis.lua would fail halfway. Touches no key. ARGV[1] is '1' on a cluster.

local name = 'throng:trial'
local commands = {
  { 'EVALSHA', '0', '0' }, { 'EXPIRE', name, '1' }, { 'HDEL', name, 'f' }, { 'HGET', name, 'f' },
  { 'HMGET', name, 'f' }, { 'HSET', name, 'f', 'v' }, { 'INFO' }, { 'PERSIST', name }, { 'PING' },
  { 'SCAN', '0' }, { 'SPUBLISH', name, 'm' }, { 'SSUBSCRIBE', name }, { 'SUNSUBSCRIBE', name },
  { 'UNLINK', name },
}
if ARGV[1] == '1' then
  table.insert(commands, { 'ASKING' })
end
for _, command in ipairs(commands) do
  local is_known, is_allowed = pcall(redis.acl_check_cmd, unpack(command))
  if not (is_known and is_allowed) then
    return redis.error_reply('UNFIT this user may not run ' .. table.concat(command, ' ') ..
                             '; allow that command, and ~throng:* &throng:*')
  end
end
return 1
