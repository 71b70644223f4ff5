<?xml version="1.0"?>
<valgrindoutput>
<protocolversion>4</protocolversion>
<protocoltool>memcheck</protocoltool>
<tool>memcheck</tool>
<status>
  <state>RUNNING</state>
  <time>00:00:00:00.027 </time>
</status>
<error>
  <unique>0x0</unique>
  <tid>1</tid>
  <kind>InvalidRead</kind>
  <what>Invalid read of size 1</what>
  <stack>
    <frame><fn>_ori_main</fn></frame>
    <frame><fn>main</fn></frame>
  </stack>
  <auxwhat>Address 0x4a40043 is 3 bytes inside a block of size 24 free'd</auxwhat>
  <stack>
    <frame><fn>free</fn></frame>
    <frame><fn>ori_rc_dec</fn></frame>
    <frame><fn>_ori_text$consume</fn></frame>
    <frame><fn>_ori_main</fn></frame>
    <frame><fn>main</fn></frame>
  </stack>
  <auxwhat>Block was alloc'd at</auxwhat>
  <stack>
    <frame><fn>malloc</fn></frame>
    <frame><fn>ori_rc_alloc</fn></frame>
    <frame><fn>_ori_make</fn></frame>
    <frame><fn>_ori_main</fn></frame>
    <frame><fn>main</fn></frame>
  </stack>
</error>
<error>
  <unique>0x1</unique>
  <tid>1</tid>
  <kind>InvalidFree</kind>
  <what>Invalid free() / delete / delete[] / realloc()</what>
  <stack>
    <frame><fn>free</fn></frame>
    <frame><fn>ori_rc_dec</fn></frame>
    <frame><fn>_ori_main</fn></frame>
    <frame><fn>main</fn></frame>
  </stack>
  <auxwhat>Address 0x4a40040 is 0 bytes inside a block of size 24 free'd</auxwhat>
  <stack>
    <frame><fn>free</fn></frame>
    <frame><fn>ori_rc_dec</fn></frame>
    <frame><fn>_ori_text$consume</fn></frame>
    <frame><fn>_ori_main</fn></frame>
    <frame><fn>main</fn></frame>
  </stack>
  <auxwhat>Block was alloc'd at</auxwhat>
  <stack>
    <frame><fn>malloc</fn></frame>
    <frame><fn>ori_rc_alloc</fn></frame>
    <frame><fn>_ori_make</fn></frame>
    <frame><fn>_ori_main</fn></frame>
    <frame><fn>main</fn></frame>
  </stack>
</error>
<status>
  <state>FINISHED</state>
  <time>00:00:00:00.397 </time>
</status>
<errorcounts>
  <pair>
    <count>1</count>
    <unique>0x1</unique>
  </pair>
  <pair>
    <count>1</count>
    <unique>0x0</unique>
  </pair>
</errorcounts>
</valgrindoutput>
