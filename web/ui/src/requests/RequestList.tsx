import { fullName } from '../api/repos';
import type { ChangeRequest } from '../api/requests';
import { Row } from '../components/Row';
import { Time } from '../components/Time';
import { plural } from '../format';
import { requestLink, stateIcons, statusOf } from './words';

export function StatusBadge({ request }: { request: ChangeRequest }) {
  const [text, tone] = statusOf(request);
  return <span class={`badge ${tone}`}>{text}</span>;
}

export function RequestList({ requests, withRepo }: { requests: ChangeRequest[]; withRepo?: boolean }) {
  return (
    <ul class="box">
      {requests.map((request) => (
        <Row
          key={requestLink(request)}
          icon={stateIcons[request.state]}
          title={<a href={requestLink(request)}>{request.title}</a>}
          detail={
            <>
              {withRepo && `${fullName(request)} `}#{request.id} · {request.author} proposed it for{' '}
              {request.target} <Time value={request.created} />
              {request.comments > 0 && ` · ${plural(request.comments, 'comment')}`}
            </>
          }
        >
          <StatusBadge request={request} />
        </Row>
      ))}
    </ul>
  );
}
